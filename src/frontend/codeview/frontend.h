// CodeView, Microsoft's debug format, in PDB files and in COFF objects.
//
// It states sizes, offsets and new vftable slots. It has no alignments, no typedefs in members, no
// offsets of virtual bases, and no anonymous unions.
#pragma once

#include "frontend/frontend.h"

extern const struct frontend codeview_frontend;
