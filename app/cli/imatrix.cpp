#include <nlohmann/json.hpp>

#include "ask/stored_chats.h"
#include "base/output_file.h"
#include "base/stopwatch.h"
#include "base/units.h"
#include "chats/store.h"
#include "cli/engine_flags.h"
#include "cli/terminal.h"
#include "quantize/calibrate.h"

namespace qs::cli {
namespace {

class Imatrix : public Command {
public:
    std::vector<Argument> arguments() override {
        std::vector<Argument> all = engine_.with({
            {"OUT", &output_, "The importance matrix to write, in GGUF form", true},
            {"--text", &textPath_, "A UTF-8 file to calibrate on (default: the bundled text)"},
            {"--chats", &chats_, "Calibrate on your stored chats. Their words stay out of the matrix"},
            {"--chunks", &settings_.chunks, "The most chunks to read (default: all)"},
            {"--from-chunk", &settings_.firstChunk, "Chunks to skip at the start"},
            {"--pre", &settings_.preTokenizer, "A pre-tokenizer to use in place of the file's"},
        });
        Argument& length =
            *std::ranges::find(all, Argument::Target(&engine_.context.length), &Argument::target);
        length.target = &settings_.chunkTokens;
        length.help = fmt::format("Tokens in a chunk (default: {})", settings_.chunkTokens);
        return all;
    }

    void run() override {
        if (chats_ && !textPath_.empty()) throw UsageError("Give --text or --chats, not both.");
        if (settings_.chunks < 0 || settings_.firstChunk < 0)
            throw UsageError("--chunks and --from-chunk cannot be negative.");
        settings_.context = engine_.checked();
        const auto file = gguf::File::open(engine_.path);
        checkOutput(*file);
        if (settings_.context.gpuLayers > 0 || settings_.context.device)
            fmt::print(stderr, "Calibration runs on the CPU, so the GPU flags have no effect.\n");

        const Stopwatch watch;
        const quantize::Calibration calibration =
            quantize::calibrate(file, text(), settings_, TerminalProgress().progress());
        quantize::writeImportance(calibration.importance, output_);
        for (const std::string& notice : calibration.notices) fmt::print(stderr, "{}\n", printable(notice));
        report(calibration, watch.seconds());
    }

private:
    compare::SampleText text() const {
        if (chats_) return ask::storedChatsText();
        return textPath_.empty() ? compare::bundledText() : compare::readSampleText(textPath_);
    }

    /// Throws now, and not after the work.
    void checkOutput(const gguf::File& file) const {
        file.refuseToOverwrite(output_);
        if (!textPath_.empty()) refuseToOverwrite(textPath_, output_);
        if (chats_) refuseToOverwrite(chats::defaultStorePath(), output_);
        for (const runtime::AdapterChoice& adapter : settings_.context.adapters)
            refuseToOverwrite(adapter.path, output_);
        const OutputFile neverCommitted(output_, quantize::importanceBytes(file));
    }

    void report(const quantize::Calibration& calibration, double seconds) const {
        const quantize::Importance& importance = calibration.importance;
        const uint64_t tokens = uint64_t{importance.chunks} * importance.chunkTokens;
        const uint64_t bytes = std::filesystem::file_size(output_);
        if (!json) {
            fmt::print("Wrote {}: {} tensors, {}\n{}: {} tokens in chunks of {}, read in {}\n",
                       printable(output_), importance.tensors.size(), formatBytes(bytes),
                       printable(importance.datasets.front()), tokens, importance.chunkTokens,
                       formatSeconds(seconds));
            return;
        }
        Json idle = Json::array();
        for (const auto& [layer, experts] : calibration.idleExperts)
            idle.push_back({{"layer", layer}, {"experts", experts}});
        printJson({{"path", output_},
                   {"bytes", bytes},
                   {"tensors", importance.tensors.size()},
                   {"dataset", importance.datasets.front()},
                   {"chunks", importance.chunks},
                   {"chunk_tokens", importance.chunkTokens},
                   {"tokens", tokens},
                   {"idle_experts", idle},
                   {"notices", calibration.notices},
                   {"threads", calibration.threads},
                   {"seconds", seconds}});
    }

    EngineFlags engine_;
    quantize::CalibrationSettings settings_;
    std::string output_;
    std::string textPath_;
    bool chats_ = false;
};

const Registration<Imatrix> registration("imatrix",
                                         "Make an importance matrix by running a model over a text");

}  // namespace
}  // namespace qs::cli
