#pragma once

#include "base/pages.h"
#include "cpu/workspace.h"

namespace qs::test {

/// A workspace for running one op by itself. Its memory starts as NaN, since ops may assume nothing about it.
struct OpBench {
    OpBench(const cpu::KernelSet& kernels, cpu::ScratchSize size, int threads = 2)
        : team(threads),
          memory(size.shared + threads * size.perThread),
          workspace{kernels, team, memory.data(), memory.data() + size.shared, size.perThread} {
        std::fill_n(memory.data(), memory.size(), 0xFF);
    }

    Team team;
    Pages memory;
    cpu::Workspace workspace;
};

}  // namespace qs::test
