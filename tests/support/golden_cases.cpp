#include "support/golden_cases.h"

#include "base/error.h"
#include "cpu/dispatch.h"

namespace qs::test {
namespace {

using gguf::Value;
using quant::Type;

TinyModel scaled(const std::string& architecture, const std::string& scaling) {
    TinyModel model({architecture, Type::F32});
    model.metadata.set(architecture + ".rope.freq_base", Value::scalar(500.0F));
    model.metadata.set(architecture + ".rope.scaling.type", Value::scalar(scaling));
    model.metadata.set(architecture + ".rope.scaling.factor", Value::scalar(4.0F));
    model.metadata.set(architecture + ".rope.scaling.original_context_length", Value::scalar<uint32_t>(512));
    return model;
}

TinyModel withFrequencyFactors() {
    TinyModel model({"llama", Type::F32});
    model.addVector("rope_freqs.weight", 32, 2);
    return model;
}

TinyModel withBiases() {
    TinyModel model({"llama", Type::F32});
    for (const char* layer : {"blk.0.", "blk.1."}) {
        for (const char* name :
             {"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"}) {
            const std::string stem = std::string(layer) + name;
            model.addVector(stem + ".bias", model.tensor(stem + ".weight").shape[1], 0);
        }
    }
    return model;
}

}  // namespace

std::vector<GoldenCase> goldenCases() {
    std::vector<GoldenCase> cases;
    for (const std::string architecture : {"llama", "qwen2", "qwen3"}) {
        for (const quant::TypeInfo& type : quant::allTypes()) {
            if (!cpu::findFormat(cpu::scalarKernels, type.type)) continue;
            const TinyShape shape = {.architecture = architecture,
                                     .type = type.type,
                                     .headSize = architecture == "qwen3" ? 128U : 64U};
            cases.push_back(
                {fmt::format("{}-{}", architecture, type.name), [=] { return TinyModel(shape); }});
        }
    }
    cases.insert(
        cases.end(),
        {
            {"llama-linear-rope", [] { return scaled("llama", "linear"); }},
            {"llama-yarn", [] { return scaled("llama", "yarn"); }},
            {"qwen3-yarn", [] { return scaled("qwen3", "yarn"); }},
            {"llama-frequency-factors", withFrequencyFactors},
            {"llama-biases", withBiases},
            {"llama-odd-sizes-Q4_0", [] { return TinyModel({"llama", Type::Q4_0, 3, 288, 352, 9, 3, 32}); }},
            {"llama-odd-sizes-F16", [] { return TinyModel({"llama", Type::F16, 2, 200, 331, 2, 2, 100}); }},
        });
    return cases;
}

}  // namespace qs::test
