#include "cpu/dispatch.h"

#include <span>

#include "base/error.h"
#include "base/strings.h"
#include "base/system.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace qs::cpu {

std::vector<const KernelSet*> usableKernelSets() {
    std::vector sets = {&scalarKernels};
#if defined(__x86_64__)
    // Every CPU with AVX2 and FMA has F16C too.
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return sets;
    sets.push_back(&avx2Kernels);
    unsigned features = 0;
    unsigned unused = 0;
    __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);
    if (features & bit_AVXVNNI) sets.push_back(&avxVnniKernels);
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
        sets.push_back(&avx512Kernels);
    }
#elif defined(__aarch64__)
    if (hasArmDotProduct()) sets.push_back(&neonKernels);
#endif
    return sets;
}

const KernelSet& defaultKernelSet() {
    const auto sets = usableKernelSets();
    const auto wanted = environment("QUANTSCOPE_ISA");
    if (!wanted) return *sets.back();
    for (const KernelSet* set : sets) {
        if (set->name == *wanted) return *set;
    }
    throw Error("QUANTSCOPE_ISA is '{}', but this CPU runs only: {}.", *wanted,
                joinNames(sets, [](const KernelSet* set) { return set->name; }));
}

const FormatKernels* findFormat(const KernelSet& kernels, quant::Type type) {
    for (const FormatKernels& kernel : std::span(kernels.formats, kernels.formatCount)) {
        if (kernel.type == type) return &kernel;
    }
    return nullptr;
}

}  // namespace qs::cpu
