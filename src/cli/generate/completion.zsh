#compdef layoutdump

# `verbs`, and the function that sets `specs` for a command, come from the program's option tables.
local -a verbs specs

# @TABLES@

local -a names=(${verbs%%:*}) before=(${words[2,CURRENT-1]})
local -a given=(${before:*names})
_layoutdump_specs "$given[1]"
verbs+=('help:explain a command')

_arguments -s -S $specs '1: :{_describe command verbs; _files}' '*:file:_files'
