// Writes a model with a real one's shape and random weights, for timing where no real file is at hand.

#include <cstdio>
#include <map>

#include "support/tiny_model.h"

int main(int argc, char** argv) try {
    using namespace qs;
    constexpr uint32_t basic = test::TinyModel::vocabulary;
    const std::map<std::string, test::TinyShape> shapes = {
        {"small", {"llama", {}, 4, 512, 1536, 8, 2, 64, 8192, 4096 - basic}},
        {"qwen3-0.6b", {"qwen3", {}, 28, 1024, 3072, 16, 8, 128, 32768, 151'936 - basic}},
        {"llama-1b", {"llama", {}, 16, 2048, 8192, 32, 8, 64, 32768, 128'256 - basic}},
        {"llama-8b", {"llama", {}, 32, 4096, 14336, 32, 8, 128, 32768, 128'256 - basic}},
    };
    if (argc != 4 || !shapes.contains(argv[1]) || !quant::findType(argv[2])) {
        std::fputs("Usage: make_model small|qwen3-0.6b|llama-1b|llama-8b TYPE OUT\n", stderr);
        return 2;
    }
    test::TinyShape shape = shapes.at(argv[1]);
    shape.type = quant::findType(argv[2])->type;
    test::TinyModel(shape).write(argv[3]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
