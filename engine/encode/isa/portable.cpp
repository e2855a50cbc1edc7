#include "encode/kernels/encode_blocks.h"

constinit const qs::encode::BlockEncoder qs::encode::portableEncoder = encodeBlocks;
