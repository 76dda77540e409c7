package shell

const (
	containerOptions = "-e|--env= --env-file=read -u|--user= -w|--workdir= -i|--interactive -t|--tty -d|--detach --privileged "
	runOptions       = containerOptions + `-v|--volume=mount --mount= --name= -p|--publish= --network|--net= --entrypoint=program --platform= -l|--label= -h|--hostname= -m|--memory=
		--cpus= --gpus= --restart= --add-host= --cap-add= --cap-drop= --device= --security-opt= --pid= --ipc= --userns= --tmpfs= --pull= --shm-size= --ulimit=
		--volumes-from= --rm --init --read-only --no-deps -T -P`
	removeOptions = "-f|--force -a|--all -v|--volumes --filter="
)

// operationsTable has the tools for containers, clusters, clouds and the system.
var operationsTable = []program{
	{name: "docker", style: ownOptions, harmless: "-D|--debug -l|--log-level=", options: "-H|--host=host -c|--context= --config=list --tls --tlsverify --tlscacert= --tlscert= --tlskey="},
	{name: "docker run|create", kind: remote, operands: "text command", options: runOptions},
	{name: "docker exec", kind: remote, operands: "text command", options: containerOptions},
	{name: "docker container run|create", kind: remote, operands: "text command", options: runOptions},
	{name: "docker container exec", kind: remote, operands: "text command", options: containerOptions},
	{name: "docker unshare", operands: "command"}, // of podman
	{name: "docker machine ssh", kind: remote, operands: "line"},
	{name: "docker rm|rmi", operands: "text...", options: removeOptions},
	{name: "docker container|image|volume|network|system|builder|buildx rm|remove|prune", operands: "text...", options: removeOptions},
	{name: "docker ps|images|inspect|logs|stats|top|port|history|stop|start|restart|kill|pull|push|tag", operands: "text...", options: "--format= --filter= -n|--tail= --since= -a|--all -q|--quiet"},
	{name: "docker build", operands: "guess", options: "-t|--tag= -f|--file=read --build-arg= --target= --platform= --secret= -o|--output=write --push"},
	{name: "docker cp", operands: "source target"},
	{name: "docker save|export", operands: "text...", options: "-o|--output=write"},
	{name: "docker compose", operands: "text...", harmless: "-f|--file=read -p|--project-name= --profile= --ansi= --progress=", options: "--env-file= --project-directory=list"},
	{name: "docker compose down|rm", operands: "text...", options: "-v|--volumes --rmi= --remove-orphans -t|--timeout= -f|--force -s|--stop"},
	{name: "docker compose logs", operands: "text...", options: "-f|--follow -n|--tail= --since="},
	{name: "docker compose exec|run", kind: remote, operands: "text command", options: runOptions},
	{name: "podman|nerdctl", is: "docker"}, {name: "docker-compose|podman-compose", is: "docker compose"},

	{name: "kubectl", operands: "text...", harmless: "-n|--namespace= --context= --request-timeout= -A|--all-namespaces -v=",
		options: `--kubeconfig= --cluster= --user= -s|--server=host --token= --as= --as-group= -f|--filename=guess -k|--kustomize=list -o|--output= -l|--selector=
			--field-selector= -c|--container= --grace-period= --timeout= --replicas= --type= --sort-by= --from-file=guess --from-literal= --image= --dry-run? --all --force`},
	{name: "kubectl logs", operands: "text...", options: "-f|--follow -p|--previous --tail= --since="},
	{name: "kubectl patch", operands: "text...", options: "-p|--patch= --patch-file=read"},
	{name: "kubectl exec|run|debug|rsh", kind: remote, operands: "text command", options: "-i|--stdin -t|--tty -q|--quiet --rm --restart= --env= --command"},
	{name: "kubectl cp", operands: "source target"},
	{name: "oc|kubecolor", is: "kubectl"},
	{name: "helm", harmless: "-n|--namespace= --kube-context= --debug", options: "--kubeconfig= -f|--values=read --set= --set-string= --set-file= --version= --timeout= -o|--output= --dry-run?"},
	{name: "helm install|upgrade|template", options: "--post-renderer=script --output-dir=write --repo=host"},
	{name: "terraform", style: singleDash, harmless: "-chdir=dir -no-color",
		options: "-var= -var-file=read -target= -replace= -state=edit -out=write -backend-config= -parallelism= -lock-timeout= -auto-approve -destroy -force -json"},
	{name: "terraform plan|apply|destroy|state|workspace|init|import"},
	{name: "tofu|terragrunt", is: "terraform"},
	{name: "pulumi", harmless: "-C|--cwd=dir -s|--stack= --non-interactive", options: "-y|--yes -f|--force"},
	{name: "pulumi up|destroy|stack"},
	{name: "pulumi env run", operands: "text command"},
	{name: "cdk|aws-cdk deploy", options: "--require-approval="},
	{name: "ansible|ansible-playbook", kind: remote, options: "-i|--inventory=guess -m|--module-name= -a|--args=script -e|--extra-vars=data -l|--limit= -u|--user= -t|--tags= -b|--become -C|--check"},
	{name: "lxc|incus|multipass exec", kind: remote, operands: "text command", options: "--env= --cwd= --user="},
	{name: "crictl|singularity|apptainer exec", kind: remote, operands: "text command", options: "-i -t -B|--bind= --nv"},
	{name: "limactl|machinectl shell", kind: remote, operands: "text command"},
	{name: "toolbox run", operands: "command", options: "-c|--container="},
	{name: "ddev|devcontainer exec", kind: remote, operands: "line", options: "-s|--service= -d|--dir= --workspace-folder="},
	{name: "minikube|colima|lando ssh", kind: remote, operands: "line", options: "-p|--profile= -n|--node= -s|--service= -c|--command=script"},
	{name: "pdsh|pssh|parallel-ssh|clush", kind: remote, operands: "line", options: "-w= -h= -H=host -l= -g= -a -i"},
	{name: "tsh ssh", kind: remote, operands: "host line"},
	{name: "adb", harmless: "-s= -d -e", style: ownOptions},
	{name: "adb shell", kind: remote, operands: "line"},
	{name: "heroku|railway run|local:run|ps:exec", kind: remote, operands: "line", options: "-a|--app= -r|--remote= -e|--env|--environment= -s|--size|--service="},
	{name: "fly|flyctl ssh console", kind: remote, operands: "text", options: "-C|--command=script -a|--app="},
	{name: "vagrant ssh", kind: remote, operands: "text", options: "-c|--command=script"},

	{name: "aws", harmless: "--profile= --region= --output= --query= --color= --no-cli-pager --no-paginate --debug",
		options: `--endpoint-url=host --ca-bundle= --cli-read-timeout= --no-verify-ssl --no-sign-request --name= --function-name= --stack-name= --table-name=
			--role-name= --policy-name= --queue-name= --log-group-name= --repository-name= --bucket= --key= --prefix= --cluster= --service=`},
	{name: "aws s3 cp|sync", operands: "source target", options: "--exclude= --include= --acl= --storage-class= --recursive --delete --dryrun"},
	{name: "aws s3 mv", operands: "source target", options: "--exclude= --include= --recursive --dryrun"},
	{name: "aws ecs execute-command", kind: remote, options: "--command=script"},
	{name: "gcloud", harmless: "--project= --format= --verbosity= --zone= --region= --filter= -q|--quiet", options: "--account= --configuration= --impersonate-service-account= --key-file=read"},
	{name: "gcloud compute ssh", kind: remote, operands: "text line", options: "--command=script"},
	{name: "gsutil", harmless: "-m -q", options: "-o= -h= -u=", style: ownOptions},
	{name: "gsutil cp|mv|rsync", operands: "source... target", options: "-r|-R -d -n -x="},
	{name: "az", harmless: "--subscription= -o|--output= --query= --only-show-errors --verbose --debug", options: "-g|--resource-group= -n|--name= -y|--yes"},
	{name: "az group|vm|storage|aks|keyvault|sql"},
	{name: "az vm run-command", kind: remote, options: "--scripts=script"},
	{name: "rclone copy|copyto|sync|move", operands: "source target", options: "--exclude= --include= --config= -n|--dry-run"},

	{name: "systemctl", operands: "text...", harmless: "--user --system --no-pager --no-legend -q|--quiet -l|--full -a|--all -t|--type= --state= -p|--property= -n|--lines= -o|--output=",
		options: "-H|--host=host -M|--machine= -s|--signal= --root=list -f|--force --now"},
	{name: "systemctl start|stop|restart|status|enable|disable|mask", operands: "text..."},
	{name: "journalctl", operands: "text...", options: "-u|--unit= -n|--lines? -S|--since= -U|--until= -p|--priority= -o|--output= -g|--grep= -f|--follow --vacuum-size= --vacuum-time= --vacuum-files= --rotate"},
	{name: "crontab", operands: "read", options: "-u= -l -r -e -i"},
	{name: "kill", style: singleDash, operands: "text...", options: "-s|--signal= -n= -l"},
	{name: "pkill|pgrep|killall", operands: "text...", options: "-f|--full -u|--euid|--user= -U|--uid= -P|--parent= --signal= -x|--exact -KILL -TERM -HUP -INT -STOP -SIGKILL -SIGTERM"},
	{name: "ps", operands: "text...", options: "-o|--format= -p|--pid= -C= --sort="},
	{name: "lsof", operands: "list...", options: "-i? -p= -u= -c= -s?"},
	{name: "sysctl", operands: "text...", options: "-w|--write -p|--load?read -a|--all -n"},
	{name: "useradd|usermod", operands: "text...", options: "-G|--groups= -g|--gid= -u|--uid= -s|--shell= -d|--home|--home-dir= -p|--password= -c|--comment= -a|--append -L|--lock"},
	{name: "userdel", operands: "text...", options: "-r|--remove -f|--force"},
	{name: "iptables|ip6tables", operands: "text...", options: "-t|--table= -F|--flush -X|--delete-chain -L|--list -S|--list-rules -A|--append= -D|--delete= -I|--insert= -P|--policy= -j|--jump= -p|--protocol="},
	{name: "ip netns|vrf exec", operands: "text command"},
}
