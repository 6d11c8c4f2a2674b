// A symbol store can keep a PDB compressed, as the only file in a cabinet.
#pragma once

// Returns why it failed, or NULL.
const char *extract_cabinet(const char *cabinet_path, const char *destination);
