// Stands before malloc and operator new, for us and for the libraries that we use.
#pragma once

/// Lets `count` allocations pass and fails the next, and if `persistently` all later ones too. -1 fails none.
void fail_allocation_after(long count, bool persistently);
bool has_allocation_failed();
