#include "encode/kernels/encode_blocks.h"

constinit const qs::encode::BlockEncoder qs::encode::avx2Encoder = encodeBlocks;
