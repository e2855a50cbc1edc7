#include "convert/convert.h"

#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "gguf/metadata_json.h"
#include "gguf/summary.h"

namespace qs::cli {
namespace {

std::string typeNames() {
    return joinNames(convert::outputTypes(), [](quant::Type type) { return quant::info(type).name; });
}

Json tensorTableJson(const convert::Plan& plan) {
    Json tensors = Json::array();
    for (const gguf::Tensor& tensor : plan.tensors) {
        tensors.push_back({{"name", tensor.name},
                           {"type", tensor.typeName},
                           {"shape", tensor.shape},
                           {"offset", tensor.offset},
                           {"bytes", tensor.bytes}});
    }
    return tensors;
}

void printTensorTable(const convert::Plan& plan) {
    std::vector<std::vector<std::string>> rows = {{"Tensor", "Type", "Shape", "Size"}};
    for (const gguf::Tensor& tensor : plan.tensors) {
        rows.push_back({tensor.name, tensor.typeName, gguf::shapeText(tensor), formatBytes(tensor.bytes)});
    }
    rows.emplace_back();
    printTable(rows, "lllr");
}

class Convert : public Command {
public:
    std::vector<Argument> arguments() override {
        return {
            {"FOLDER", &folder_, "A Hugging Face model: config.json, its tokenizer and safetensors", true},
            {"OUT", &output_, "The GGUF file to write"},
            {"--type", &typeName_, "The matrices' type: " + typeNames() + " (default F16)"},
            {"--dry-run", &dryRun_, "List the tensors and the file's size, and write nothing"}};
    }

    void run() override {
        const quant::TypeInfo& type = chosenType();
        if (output_.empty() && !dryRun_) throw UsageError("Name the file to write, or add --dry-run.");
        const convert::Plan plan =
            dryRun_ ? convert::planFolder(folder_, type.type, TerminalProgress().progress())
                    : convert::convertFolder(folder_, output_, type.type, TerminalProgress().progress());
        const std::string architecture = plan.metadata.label("general.architecture");
        for (const std::string& note : plan.notes) fmt::print(stderr, "Note: {}\n", printable(note));
        if (json) {
            Json result = {{"path", dryRun_ ? Json() : Json(output_)},
                           {"architecture", architecture},
                           {"type", type.name},
                           {"source_type", quant::info(plan.sourceType).name},
                           {"tensors", plan.tensors.size()},
                           {"bytes", plan.bytes},
                           {"notes", plan.notes}};
            if (dryRun_) {
                result["tensor_table"] = tensorTableJson(plan);
                result["metadata"] = gguf::metadataJson(plan.metadata);
            }
            return printJson(result);
        }
        if (dryRun_) printTensorTable(plan);
        fmt::print("{}: {}, {}, {} tensors, {}\n", dryRun_ ? "Would write" : "Wrote " + printable(output_),
                   architecture, type.name, plan.tensors.size(), formatBytes(plan.bytes));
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
    bool dryRun_ = false;
};

const Registration<Convert> registration("convert", "Convert a Hugging Face model folder to GGUF");

}  // namespace
}  // namespace qs::cli
