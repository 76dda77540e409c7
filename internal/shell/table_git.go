package shell

const (
	gitDiffOptions = `--output=write -O=read -S= -G= -U|--unified? -M? -C? --diff-filter= --ext-diff --no-ext-diff --textconv --text --no-index --stat? --color?
		--cached|--staged --name-only --name-status -p|--patch `
	gitLogOptions = gitDiffOptions + "-n|--max-count= --skip= --since|--after= --until|--before= --author= --committer= --grep= --format? --pretty? --date= -L=revision --oneline --graph --all "
	gitMessage    = "-m|--message= -F|--file=read "
	gitTransport  = "--upload-pack=script --depth= -q|--quiet -v|--verbose "
	gitListing    = "--contains? --no-contains? --merged? --no-merged? --points-at= --sort= --format= -l|--list "
)

// gitTable has git, and the clients of the sites that host it.
var gitTable = []program{
	{name: "git", style: ownOptions | abbreviates,
		harmless: "-C=dir -P|--no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --no-advice",
		options:  "-c=config --config-env= --git-dir=list --work-tree=alsodir --namespace= --exec-path? -p|--paginate --bare -v|--version -h|--help"},
	{name: "git status", operands: "list...", options: "-s|--short -b|--branch -u|--untracked-files? --porcelain? --ignored?"},
	{name: "git diff|diff-tree|diff-index|diff-files", operands: "revision...", options: gitDiffOptions},
	{name: "git show|log|whatchanged|rev-list", operands: "revision...", options: gitLogOptions},
	{name: "git shortlog", operands: "revision...", options: gitLogOptions + "-n|--numbered -c|--committer"},
	{name: "git reflog", operands: "text...", options: gitLogOptions + "--expire= --expire-unreachable="},
	{name: "git reflog expire|delete", operands: "text...", options: "-n|--dry-run"},
	{name: "git cat-file", operands: "revision...", options: "-p -t -s -e --textconv --filters"},
	{name: "git blame|annotate", operands: "revision...", options: "-L= --contents=read --ignore-rev= --ignore-revs-file=read -S=read"},
	{name: "git grep", implied: "-e -f", operands: "revision...", options: searchOptions + "-O|--open-files-in-pager?script --no-index --max-depth="},
	{name: "git ls-files|ls-tree|check-ignore|check-attr", operands: "list...", options: "-x|--exclude= -X|--exclude-from=read --exclude-standard"},
	{name: "git rev-parse|describe|merge-base|name-rev|show-ref|for-each-ref|count-objects|cherry|help", operands: "text..."},
	{name: "git add|stage", operands: "list...", options: "-A|--all -u|--update -f|--force -p|--patch -i|--interactive -e|--edit -n|--dry-run --pathspec-from-file=read"},
	{name: "git commit", operands: "list...",
		options: gitMessage + "-a|--all --amend -n|--no-verify -C|--reuse-message= -c|--reedit-message= --author= --date= --fixup= --squash= -t|--template=read --trailer= -S|--gpg-sign? -s|--signoff --no-edit --allow-empty"},
	{name: "git push", operands: "remote text...",
		options: `-f|--force --force-with-lease? --force-if-includes -d|--delete --mirror --prune --all --tags --follow-tags -u|--set-upstream -n|--dry-run
			--no-verify -o|--push-option= --repo=remote --receive-pack|--exec=script -q|--quiet -v|--verbose`},
	{name: "git fetch|ls-remote", operands: "remote text...", options: gitTransport + "-f|--force -p|--prune -P|--prune-tags --all -t|--tags -j|--jobs="},
	{name: "git pull", operands: "remote text...", options: gitTransport + "-f|--force -r|--rebase? --ff --ff-only -s|--strategy= -X|--strategy-option="},
	{name: "git clone", operands: "source write", options: gitTransport + "-u=script -b|--branch= -o|--origin= -c|--config=config --template=read --reference=read --filter= -j|--jobs= --separate-git-dir=write"},
	{name: "git init", operands: "write", options: "-b|--initial-branch= --template=read --separate-git-dir=write --bare"},
	{name: "git reset", operands: "text...", options: "--hard --soft --mixed --merge --keep -p|--patch -q|--quiet"},
	{name: "git checkout", operands: "text...", options: "-b= -B= --orphan= -f|--force -p|--patch -m|--merge --ours --theirs -t|--track? --detach -q|--quiet --pathspec-from-file=read"},
	{name: "git switch", operands: "text...", options: "-c|--create= -C|--force-create= --orphan= -f|--force|--discard-changes -d|--detach -m|--merge -t|--track?"},
	{name: "git restore", operands: "write...", options: "-s|--source= -S|--staged -W|--worktree -p|--patch --ours --theirs --pathspec-from-file=read"},
	{name: "git clean", operands: "list...", options: "-f|--force -n|--dry-run -d -x -X -i|--interactive -e|--exclude= -q|--quiet"},
	{name: "git rm", operands: "delete...", modes: "--cached|-n: list...", options: "-f|--force -r --cached -n|--dry-run -q|--quiet"},
	{name: "git mv", operands: "move... into", options: "-f|--force -k -n|--dry-run"},
	{name: "git branch", operands: "text...",
		options: gitListing + "-d|--delete -D -f|--force -m|--move -M -c|--copy -C -a|--all -r|--remotes -v|--verbose -u|--set-upstream-to= --unset-upstream --show-current --edit-description"},
	{name: "git tag", operands: "text...", options: gitListing + gitMessage + "-d|--delete -f|--force -a|--annotate -s|--sign -u|--local-user= -n?"},
	{name: "git stash", operands: "text...", options: "-m|--message= -u|--include-untracked -a|--all -k|--keep-index -p|--patch -q|--quiet --output=write"},
	{name: "git merge", operands: "text...", options: gitMessage + "-s|--strategy= -X|--strategy-option= --abort --continue --no-ff --ff --ff-only --squash --no-verify"},
	{name: "git rebase", operands: "text...", options: "-x|--exec=script -i|--interactive --onto= -s|--strategy= -X|--strategy-option= --abort --continue --skip --root"},
	{name: "git cherry-pick|revert", operands: "text...", options: "-m|--mainline= --strategy= -X|--strategy-option= -n|--no-commit --abort --continue --skip"},
	{name: "git apply|am", operands: "read...", options: "-p= --directory= --exclude= --include= -R|--reverse --check --unsafe-paths"},
	{name: "git format-patch", operands: "text...", options: "-o|--output-directory=write --output=write --stdout"},
	{name: "git archive", operands: "text revision...", options: "-o|--output=write --format= --prefix= --remote=remote --exec=script"},
	{name: "git config", style: optionsFirst, operands: "text...",
		options: "-f|--file=read --global --system --local --worktree --get --get-all --get-regexp -l|--list --add --unset --unset-all --replace-all --remove-section -e|--edit --type= --default="},
	{name: "git config get|set|unset|list", operands: "text..."},
	{name: "git remote", harmless: "-v|--verbose", operands: "text..."},
	{name: "git remote add|set-url", operands: "text remote...", options: "-t= -m="},
	{name: "git worktree add", operands: "write text", options: "-b= -B= -f|--force -d|--detach"},
	{name: "git worktree remove", operands: "delete", options: "-f|--force"},
	{name: "git submodule", harmless: "-q|--quiet", options: "-f|--force"},
	{name: "git submodule foreach", kind: remote, operands: "line", options: "--recursive"},
	{name: "git bisect run", operands: "command"},
	{name: "git difftool|mergetool", operands: "revision...", options: "-x|--extcmd=script -t|--tool="},
	{name: "git filter-branch", operands: "text...",
		options: "-f|--force --setup=script --tree-filter=script --index-filter=script --env-filter=script --msg-filter=script --commit-filter=script --parent-filter=script --tag-name-filter=script --subdirectory-filter="},
	{name: "git gc|prune", operands: "text...", options: "--prune? --aggressive --expire= -n|--dry-run"},
	{name: "git update-ref|symbolic-ref", operands: "text...", options: "-d|--delete -m= --stdin --short"},

	{name: "gh|glab", operands: "text...", harmless: "-R|--repo=",
		options: "--hostname=host -b|--body= -F|--body-file=read -t|--title= --json= -q|--jq= --template= -L|--limit= -l|--label= -B|--base= -y|--yes -w|--web"},
	{name: "gh|glab api", operands: "text", options: "-X|--method= -f|--raw-field= -F|--field=data -H|--header= --input=read -p|--preview= --paginate"},
	{name: "gh gist create", operands: "read...", options: "-d|--desc= -f|--filename= -p|--public"},
	{name: "gh release create|upload", operands: "text read...", options: "-n|--notes= -F|--notes-file=read --target="},
	{name: "gh codespace|cs ssh", kind: remote, operands: "line", options: "-c|--codespace="},
	{name: "hub", is: "git"},
}
