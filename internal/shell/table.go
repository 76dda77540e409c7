package shell

// A program is one line of the table of what programs do with their arguments.
// Only the name is needed. For example:
//
//	{name: "sed", implied: "-e -f", operands: "read...", modes: "-i: edit...", options: "-e|--expression= -f|--file=read -i?"}
//
// The first operand of sed is its script, unless -e or -f gives one. It reads the
// other operands, or with -i edits them. The value of -e is text, and that of -f
// a file that is read. The words read and edit are roles; see [role].
type program struct {
	// name is the program, or the program and its subcommands. Each word may have
	// alternatives: "npm|pnpm exec|x".
	name string

	// is gives a program's usual name, whose line says the rest: gsed is sed.
	is string

	// options lists options, with spaces between them. Each has its spellings, and
	// then = if it takes a value or ? if it may have one attached, and then the role
	// of the value unless that is plain text: "-f|--force -m= -o|--output=write".
	// One that takes several values has an = for each, and the role is the last one's.
	// An option that takes no value need only be here for its other spellings, for
	// its abbreviations, or if it may come before a subcommand or a wrapped command.
	options string

	// harmless lists more options: those that an allow sees through when they come
	// before a subcommand, or when they belong to a transparent wrapper.
	harmless string

	// operands lists the role of each operand. One role may have "..." to stand for
	// any number, and then a default: "text read...=.". A role with a + is for a file
	// that no operand names: "+write=.". With no list, all are guess.
	operands string

	// modes replaces operands, and the roles of options, if the command has some
	// option: "-c|-r: -f=write read...; -x: +write=.". The first that fits counts.
	modes string

	// implied lists options. If the command has none of them, its first operand
	// is the value of the first: "-e -f" for sed.
	implied string

	kind  kind
	style style
}

// A kind says how a program stands to the commands that it runs.
type kind uint8

const (
	wrapper     kind = iota // each needs an allow of its own, and so does the program
	transparent             // with harmless options, the program changes nothing
	runner                  // an allow for the program covers them
	remote                  // a wrapper, and they run in some other directory
	feeder                  // a wrapper that gives them arguments from its input
	interpreter             // a shell, whose arguments say where its script is
	foreign                 // a shell whose language is not parsed
)

// A style is a set of ways in which a program's arguments are unusual.
type style uint16

const (
	singleDash     style = 1 << iota // -name is one option, not four
	bundleFirst                      // the first argument is options even with no dash: tar xzf
	keyValue                         // options have no dash: dd of=file
	plusOptions                      // options may start with +
	expression                       // as find: ( ) ! and , are operators
	ownOptions                       // subcommands do not take the options of the program
	abbreviates                      // long options may be cut short, though it has subcommands
	assigns                          // NAME=value may come before the command that it runs
	sameShell                        // what it runs is run by the script's own shell
	optionsFirst                     // after its first operand, all words are operands
	dashes                           // what follows -- is a command, whatever comes before
	shellByDefault                   // with no command, it runs a shell
	builtin                          // it has an effect on the shell; see reader.builtin
)

// A role says what a program does with an argument.
type role uint8

const (
	roleText     role = iota
	roleGuess         // a file that is read if it looks like a path; a host if it is a URL
	roleRead          // a file
	roleNames         // a file that is read, and names others that are
	roleFilter        // a pattern for the names of the files that are read, unless it starts with !
	roleList          // a file of which only the name and metadata are read
	roleWrite         // a file
	roleEdit          // a file that is read and written
	roleDelete        // a file
	roleMove          // a file that is read and deleted
	roleInto          // a file that is written, or a directory that gets the other operands
	roleSource        // a file that is read, or host:path
	roleTarget        // into, or host:path
	roleRevision      // a file that is read, or REV:path
	roleData          // text, or @file, or name=@file
	roleMount         // file:place, where the file is read
	roleHost          // a host or a URL
	roleRemote        // a host if it is a URL or host:path, and else text
	roleDir           // the directory that the program changes to
	roleAlsoDir       // a directory that it changes to for some of its work
	roleVariable      // the name of a shell variable that is set
	rolePatch         // a patch in Codex's format, here or on standard input
	roleScript        // a shell script
	roleConfig        // git's name=value, where some values are scripts
	roleProgram       // a program that is run, with arguments from elsewhere; see scan.namedProgram
	roleExec          // an option only: a command up to ; or {} +, run on what is found
	roleSuffix        // an option only: attached text, or an empty word after it

	// From a word with one of these roles on, options are not the program's own.
	roleCommand // a command
	roleLine    // words that are joined into a shell script
	roleFile    // a file of code that is run, and then its arguments
	roleRest    // text
)

// roleSpellings has the roles as the table writes them, in their order.
const roleSpellings = `text guess read names filter list write edit delete move into source target revision data mount host remote
	dir alsodir variable patch script config program exec suffix command line file rest`

func (r role) endsOptions() bool { return r >= roleCommand }

func tables() [][]program {
	return [][]program{shellTable, launcherTable, fileTable, textTable, gitTable, networkTable, buildTable, operationsTable}
}
