#include "convert/convert.h"

#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/terminal.h"

namespace qs::cli {
namespace {

std::string typeNames() {
    return joinNames(convert::outputTypes(), [](quant::Type type) { return quant::info(type).name; });
}

class Convert : public Command {
public:
    std::vector<Argument> arguments() override {
        return {
            {"FOLDER", &folder_, "A Hugging Face model: config.json, tokenizer.json and safetensors", true},
            {"OUT", &output_, "The GGUF file to write", true},
            {"--type", &typeName_, "The matrices' type: " + typeNames() + " (default F16)"}};
    }

    void run() override {
        const quant::TypeInfo& type = chosenType();
        const auto result =
            convert::convertFolder(folder_, output_, type.type, TerminalProgress().progress());
        if (json) {
            printJson({{"path", output_},
                       {"architecture", result.architecture},
                       {"type", type.name},
                       {"tensors", result.tensors},
                       {"bytes", result.bytes}});
        } else {
            fmt::print("Wrote {}: {}, {}, {} tensors, {}\n", printable(output_), result.architecture,
                       type.name, result.tensors, formatBytes(result.bytes));
        }
    }

private:
    const quant::TypeInfo& chosenType() const {
        const quant::TypeInfo* named = quant::findType(typeName_);
        for (const quant::Type type : convert::outputTypes()) {
            if (named && named->type == type) return *named;
        }
        throw UsageError("--type must be one of {}, not '{}'.", typeNames(), typeName_);
    }

    std::string folder_;
    std::string output_;
    std::string typeName_ = "F16";
};

const Registration<Convert> registration("convert", "Convert a Hugging Face model folder to GGUF");

}  // namespace
}  // namespace qs::cli
