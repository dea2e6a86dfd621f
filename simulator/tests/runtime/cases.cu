// All the cases, as one unit.
#include "hazards_test.cu"
#include "libraries_test.cu"
#include "memory_test.cu"
#include "repeats_test.cu"
#include "streams_test.cu"
