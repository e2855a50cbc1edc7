#include <nlohmann/json.hpp>

#include "base/npy.h"
#include "base/output_file.h"
#include "cli/engine_flags.h"
#include "cli/setup_report.h"
#include "cli/terminal.h"
#include "runtime/context.h"

namespace qs::cli {
namespace {

class Logits : public Command {
public:
    std::vector<Argument> arguments() override {
        return engine_.with({{"--tokens", &tokens_, "Token ids, separated by commas", true},
                             {"--npy", &output_, "Where to write float32 [tokens, vocabulary]", true}});
    }

    void run() override {
        runtime::ContextOptions options = engine_.checked();
        if (options.length == 0) options.length = static_cast<int>(tokens_.size());
        options.outputs = options.batch;
        const auto model = std::make_shared<const runtime::Model>(gguf::File::open(engine_.path));
        model->file().refuseToOverwrite(output_);
        runtime::Context context(model, options, {}, cpu::defaultKernelSet(), TerminalProgress().progress());
        fmt::print(stderr, "{}", setupText(context.setup()));

        const std::array<uint64_t, 2> shape = {tokens_.size(), static_cast<uint64_t>(model->vocabulary())};
        write(context, shape);
        if (json) return printJson(withSetup({{"path", output_}, {"shape", shape}}, context.setup()));
        fmt::print("Wrote {} x {} logits to {}\n", shape[0], shape[1], printable(output_));
    }

private:
    void write(runtime::Context& context, std::span<const uint64_t, 2> shape) const {
        const TerminalProgress terminal;
        OutputFile file(output_, shape[0] * shape[1] * sizeof(float));
        file.write(npyHeader("<f4", shape));
        const auto append = [&](int done, std::span<float> rows) {
            file.write(rows.data(), rows.size_bytes());
            terminal.progress().update(message("Computing logits"), done, tokens_.size());
        };
        context.feed(tokens_, 0, runtime::Context::Outputs::All, append, terminal.progress().stop);
        file.commit();
    }

    EngineFlags engine_;
    std::vector<int> tokens_;
    std::string output_;
};

const Registration<Logits> registration("logits", "Write the logits for a list of token ids");

}  // namespace
}  // namespace qs::cli
