package shell

const (
	copyOptions  = "-f|--force -i|--interactive -v|--verbose -t|--target-directory=into -T|--no-target-directory -S|--suffix= -b --backup? "
	ownerOptions = "-R|--recursive -f|--silent|--quiet -v|--verbose -c|--changes --reference=list --preserve-root --no-preserve-root "
)

// fileTable has the programs that list, move, pack and destroy files and disks.
var fileTable = []program{
	{name: "ls|dir|vdir", operands: "list...=.", options: "-l -a|--all -A|--almost-all -R|--recursive -h|--human-readable -d|--directory --ignore= --hide= --color? --sort= --time= --time-style= --format= --block-size="},
	{name: "eza|exa|lsd", operands: "list...=.", options: "-L|--level= -I|--ignore-glob= -s|--sort="},
	{name: "tree", operands: "list...=.", options: "-L= -I= -P= -o=write -H= -T= --charset= --filelimit= --sort="},
	{name: "du", operands: "list...=.", options: "-d|--max-depth= -B|--block-size= -t|--threshold= --exclude= -X|--exclude-from=read --files0-from=names -s|--summarize -h|--human-readable"},
	{name: "df", operands: "list...", options: "-B|--block-size= -t|--type= -x|--exclude-type="},
	{name: "stat", operands: "list...", options: "-c|--format= --printf= -L|--dereference"},
	{name: "realpath|readlink|lsattr|getfacl|namei", operands: "list...", options: "--relative-to=list --relative-base=list"},
	{name: "file", operands: "read...", options: "-f|--files-from=names -m|--magic-file=read -F|--separator= -e|--exclude= -C|--compile -b|--brief"},
	{name: "find", style: singleDash | expression, operands: "list...=.",
		options: `-name= -iname= -path|-wholename= -ipath|-iwholename= -regex= -iregex= -regextype= -lname= -ilname= -type= -xtype= -size= -perm=
			-user= -group= -uid= -gid= -links= -inum= -fstype= -maxdepth= -mindepth= -mtime= -atime= -ctime= -Btime= -mmin= -amin= -cmin= -used=
			-newer=list -anewer=list -cnewer=list -samefile=list -newermt= -newerat= -newerct= -flags= -context= -printf= -D= -f=list -files0-from=names
			-fprint=write -fprint0=write -fprintf=write -fls=write -exec=exec -execdir=exec -ok=exec -okdir=exec -delete -print -print0 -prune
			-depth -empty -ls -quit -not -o|-or -a|-and -xdev|-mount -follow -readable -writable -executable -H -L -P -E -x -s -d`},
	{name: "fd", operands: "text list...=.",
		options: `-x|--exec=exec -X|--exec-batch=exec -e|--extension= -t|--type= -d|--max-depth= --min-depth= -E|--exclude= -S|--size= -j|--threads=
			-c|--color= --changed-within= --changed-before= --base-directory=dir --search-path=list -H|--hidden -I|--no-ignore -g|--glob`},

	{name: "rm", operands: "delete...", options: "-r|-R|--recursive -f|--force -d|--dir -i -I --interactive? -v|--verbose --one-file-system --no-preserve-root --preserve-root? --help --version"},
	{name: "rmdir", operands: "delete...", options: "-p|--parents -v|--verbose --ignore-fail-on-non-empty"},
	{name: "unlink|srm|wipe|trash|trash-put|rimraf|del-cli", operands: "delete..."},
	{name: "shred", operands: "write...", modes: "-u|--remove: delete...", options: "-u --remove? -n|--iterations= -s|--size= -z|--zero -f|--force --random-source=read"},
	{name: "truncate", operands: "write...", options: "-s|--size= -r|--reference=list -c|--no-create"},
	{name: "fallocate", operands: "write...", options: "-l|--length= -o|--offset="},
	{name: "touch", operands: "write...", options: "-d|--date= -t= -r|--reference=list -c|--no-create -a -m"},
	{name: "mkdir|mkfifo", operands: "write...", options: "-p|--parents -m|--mode= -v|--verbose"},
	{name: "mknod", operands: "write", options: "-m|--mode="},
	{name: "mktemp", operands: "write", modes: "-t|-p|--tmpdir: text", options: "-d|--directory -p=write --tmpdir?write --suffix= -t -u|--dry-run -q|--quiet"},
	{name: "cp", operands: "read... into", modes: "-t: read...",
		options: copyOptions + "-r|-R|--recursive -a|--archive -n|--no-clobber -p --preserve? --no-preserve= -u --update? -l|--link -s|--symbolic-link --parents --remove-destination --reflink? --sparse="},
	{name: "mv", operands: "move... into", modes: "-t: move...", options: copyOptions + "-n|--no-clobber -u --update?"},
	{name: "ln|link", operands: "read... into", modes: "-t: read...", options: copyOptions + "-s|--symbolic -n|--no-dereference -r|--relative"},
	{name: "install", operands: "read... into", modes: "-d: write...; -t: read...", options: copyOptions + "-d|--directory -D -m|--mode= -o|--owner= -g|--group= -s|--strip --strip-program=script"},
	{name: "ditto", operands: "read... into"},
	{name: "rename", operands: "text edit..."},
	{name: "chmod", operands: "text write...", modes: "--reference|-r|-w|-x|-X|-s|-t: write...", options: ownerOptions + "-r -w -x -X -s -t"},
	{name: "chown|chgrp|chcon", operands: "text write...", modes: "--reference: write...", options: ownerOptions + "-h|--no-dereference --from="},
	{name: "chattr|chflags", operands: "text write...", modes: "-i|-a: write...", options: "-R -i -a"},
	{name: "setfacl", operands: "write...", options: "-m|--modify= -x|--remove= -M=read -X=read --set= -R|--recursive -b|--remove-all"},
	{name: "tee|sponge", operands: "write...", options: "-a|--append -i|--ignore-interrupts"},
	{name: "split|csplit", operands: "read write", options: "-l|--lines= -b|--bytes= -n|--number= -a|--suffix-length= -C|--line-bytes= --additional-suffix= --filter=script"},
	{name: "patch", operands: "edit...=.", options: "-p|--strip= -i|--input=read -o|--output=write -d|--directory=dir -r|--reject-file=write -R|--reverse --dry-run"},
	{name: "apply_patch|applypatch", operands: "patch...=-"},
	{name: "vi|vim|nvim|nano|emacs|ed|ex", operands: "edit...", options: "-c= --cmd= -u=read -S=read"},

	{name: "dd", style: keyValue, operands: "text...", options: "if=read of=write bs= count= seek= skip= conv= status= iflag= oflag= ibs= obs="},
	{name: "mkfs|mke2fs|mkswap|newfs|blkdiscard", operands: "write", options: "-t|--type= -L|--label= -b= -O= -E= -U= -m="},
	{name: "wipefs", operands: "list...", modes: "-a|-o: write...", options: "-a|--all -o|--offset= -t|--types= -f|--force -n|--no-act"},
	{name: "fdisk|sfdisk|cfdisk|gdisk|sgdisk", operands: "write", modes: "-l: list...", options: "-l|--list"},
	{name: "parted", operands: "list text...", options: "-a|--align= -l|--list -s|--script"},
	{name: "mount|umount", operands: "list...", options: "-t|--types= -o|--options= -a|--all"},

	{name: "tar", style: bundleFirst, operands: "text...",
		modes: "--remove-files: -f=write move...; -c|-r|-u|-A: -f=write read...; --delete: -f=edit; -O: text...; -x: +write=.",
		options: `-c|--create -x|--extract|--get -t|--list -r|--append -u|--update -A|--concatenate --delete --remove-files -f|--file=read -C|--directory=alsodir
			-T|--files-from=read -X|--exclude-from=read --exclude= --strip-components= --transform= --owner= --group= --mode= --mtime= -b= -z|--gzip -j|--bzip2
			-J|--xz -v|--verbose -O|--to-stdout -P|--absolute-names --overwrite -I|--use-compress-program=script --to-command=script --checkpoint?
			--checkpoint-action= -F|--info-script|--new-volume-script=script --rsh-command=script --rmt-command=script -g|--listed-incremental=edit --index-file=write`},
	{name: "zip", operands: "write read...", modes: "-m: write move...", options: "-r|--recurse-paths -m|--move -x|--exclude= -i|--include= -P|--password= -TT|--unzip-command=script"},
	{name: "unzip", operands: "read text... +write=.", modes: "-l|-t|-p|-v|-Z|-z: read text...; -d: read text...", options: "-d=write -x= -P= -l -t -p -v -Z -z -o -q"},
	{name: "gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd|unzstd|lz4|pigz|compress|uncompress", operands: "edit...", modes: "-c|-l|-t: read...",
		options: "-c|--stdout|--to-stdout -d|--decompress -k|--keep -l|--list -t|--test -f|--force -r|--recursive -S|--suffix= -o=write -T|--threads="},
	{name: "zcat|bzcat|xzcat|zstdcat|zipinfo", operands: "read..."},
	{name: "7z|7za a|u|d", operands: "write read...", modes: "-sdel: write move...", options: "-sdel"},
	{name: "7z|7za x|e", operands: "read text... +write=.", options: "-o?write -p?"},

	{name: "grm", is: "rm"}, {name: "gcp", is: "cp"}, {name: "gmv", is: "mv"}, {name: "gls", is: "ls"}, {name: "gdd", is: "dd"},
	{name: "gchmod", is: "chmod"}, {name: "gchown", is: "chown"}, {name: "gshred", is: "shred"}, {name: "gfind", is: "find"},
	{name: "fdfind", is: "fd"}, {name: "gtar|bsdtar", is: "tar"},
}
