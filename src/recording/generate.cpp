#include "sprof/generate.h"

#include "recording/address_counts.h"
