// layoutdump: struct and class layouts from DWARF.
#ifndef LAYOUTDUMP_H
#define LAYOUTDUMP_H

#define LAYOUTDUMP_VERSION "0.1.0"

#endif
