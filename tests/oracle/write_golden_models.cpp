// Writes the golden cases as files, for check_logits.py.

#include <cstdio>

#include "support/golden_cases.h"

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("Usage: write_golden_models FOLDER\n", stderr);
        return 2;
    }
    const std::filesystem::path folder = argv[1];
    std::filesystem::create_directories(folder);
    for (const auto& golden : qs::test::goldenCases()) golden.make().write(folder / (golden.name + ".gguf"));
    return 0;
}
