#pragma once

// Prints what a compiler said, line by line as it is. It quotes the source, so control characters
// other than a tab are escaped.
void print_compiler_messages(const char *messages);
