#include "vulkan/matmul.h"

#include "base/arithmetic.h"

namespace qs::vulkan {

bool hasFormat(const quant::TypeInfo&) {
    return true;
}
size_t packedRowBytes(const graph::Weight& weight) {
    return roundUp(weight.rowBytes(), 16);
}
void packRows(const graph::Weight&, int, int, uint8_t*) {}
const std::vector<uint8_t>& codebookBytes() {
    static const std::vector<uint8_t> bytes(16);
    return bytes;
}
size_t matMulScratchBytes(const graph::MatMul&, int, const Features&) {
    return 0;
}
void MatMulRecorder::multiply(const MatMulPart&) {
    throw Error("Not written yet.");
}
void MatMulRecorder::embed(const graph::Weight&, int, int, const Slice&, const Slice&, int, const Slice&) {
    throw Error("Not written yet.");
}

}  // namespace qs::vulkan
