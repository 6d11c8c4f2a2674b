#pragma once

// The version of the libdwarf in use, such as "20210528" or "2.1.0".
const char *libdwarf_version(void);
