#compdef layoutdump

local -a verbs specs selecting
local formats='text json'

verbs=(
    'check:fail on unexpected padding'
    'diff:compare two builds or snapshots'
    'locate:show the search for debug info'
    'census:count the live objects of a process'
    'trace:record the calls of a program'
    'replay:report on a recording'
)
specs=(
    '(-o --output)'{-o+,--output=}'[write to a file]:file:_files'
    '--color=[when to use colour]:when:(auto always never)'
    '(-j --jobs)'{-j+,--jobs=}'[number of threads]:count:'
    '*--debug-file=[the debug file of a stripped binary]:file:_files'
    '*--debug-dir=[a directory or symbol store to search]:directory:_directories'
    '(- *)'{-h,--help}'[show the usage]'
    '(- *)'{-V,--version}'[show the version]'
)
selecting=(
    '*'{-t+,--type=}'[a name, typedef, template or glob]:type:'
    '(-a --all)'{-a,--all}'[every distinct layout]'
    '*--match=[names that contain a text]:text:'
    '*--source=[only types declared in these files]:glob:_files'
    '*--exclude=[leave out these names]:glob:'
    '--no-system[leave out types from system headers]'
    '--first[stop at the first definition of each name]'
    '*--types-from=[definitions for types that are only declared]:file:_files'
    '--no-index[decode every record with libdwarf]'
)

local -a names=(${verbs%%:*}) before=(${words[2,CURRENT-1]})
case ${${before:*names}[1]} in
locate) ;;
diff) specs+=($selecting) ;;
trace) specs+=('--every=[time between samples of the counters]:time:') ;;
replay)
    formats+=' html chrome'
    specs+=(
        '*--function=[only these functions]:glob:'
        '*'{-t+,--type=,--class=}'[only this class]:class:'
        '--depth=[only so many levels of calls]:count:'
        '--objects[objects constructed, destructed and leaked]'
        '--counters[counters and live objects over time]'
        '--every=[time between rows of counters]:time:')
    ;;
census)
    formats+=' html'
    specs+=(${selecting:#--first*}
        '(--core)--pid=[a running process]:process:_pids'
        '(--pid)--core=[a core file]:file:_files'
        '--instances[list each instance with its members]'
        '*--assert=[must hold for each instance]:expression:'
        '--every=[time between samples]:time:'
        '--count=[number of samples]:count:'
        '--sort=[order of the classes]:key:(bytes instances padding savings size name)'
        '--top=[only the first classes]:count:'
        '--config=[the rules file]:file:_files')
    ;;
check)
    formats+=' sarif github junit'
    specs+=($selecting
        '--max-padding=[most bytes of padding]:bytes:'
        '--deep[count padding inside members too]'
        '--no-padding[allow no unused bit]'
        '--max-size=[most bytes in a type]:bytes:'
        '--baseline=[fail only on what is new or worse]:file:_files'
        '--update-baseline[write the baseline]'
        '--config=[the rules file]:file:_files')
    ;;
*)
    formats+=' html asserts'
    specs+=($selecting
        '(-l --long)'{-l,--long}'[sizes, types, cache lines and totals]'
        '(-E --expand)'{-E,--expand}'[open members of class type]'
        '--at=[the member at a byte offset]:offset:'
        '--summary[one line for each type]'
        '--sort=[order of the types]:key:(name size padding deep savings)'
        '--top=[only the first types]:count:'
        '--reorder[the smallest member order]'
        '--conflicts[only names with more than one layout]'
        '--generated[what the compiler added]'
        '--no-vtables[leave out the vftables]'
        '--hex[offsets in hexadecimal]'
        '--cacheline=[the size of a cache line]:bytes:')
    ;;
esac

_arguments -s -S $specs "--format=[output format]:format:($formats)" \
    '1: :{_describe command verbs; _files}' '*:file:_files'
