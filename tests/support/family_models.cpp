#include "support/family_models.h"

#include <fstream>

#include "support/support.h"

namespace qs::test {

std::vector<std::string> familyCases() {
    std::vector<std::string> names;
    std::ifstream file(testFile("runtime/families/golden_logits.txt"));
    for (std::string line; std::getline(file, line);) names.push_back(line.substr(0, line.find(' ')));
    return names;
}

std::filesystem::path familyFile(const std::string& name) {
    return testFile("runtime/families/" + name + ".gguf");
}

std::shared_ptr<const runtime::Model> familyModel(const std::string& name) {
    return std::make_shared<const runtime::Model>(gguf::File::open(familyFile(name)));
}

TinyModel editableFamilyModel(const std::string& name) {
    const auto file = gguf::File::open(familyFile(name));
    TinyModel model({.layers = 0});
    model.metadata = file->metadata();
    model.tensors.clear();
    for (const gguf::Tensor& tensor : file->tensors()) {
        const auto bytes = file->data(tensor);
        model.tensors.push_back({tensor.name, tensor.shape, tensor.type->type, {bytes.begin(), bytes.end()}});
    }
    return model;
}

std::vector<runtime::AdapterChoice> familyAdapters(const std::string& name) {
    if (name != "llama-lora") return {};
    return {{familyFile(name + ".adapter"), 0.5F}};
}

void addFamilyRows() {
    QTest::addColumn<QString>("name");
    for (const std::string& name : familyCases()) QTest::newRow(name.c_str()) << QString::fromStdString(name);
}

std::vector<int32_t> goldenTokens(int count) {
    std::vector<int32_t> tokens(count);
    for (int position = 0; position < count; ++position)
        tokens[position] = (7 + 53 * position) % TinyModel::vocabulary;
    return tokens;
}

std::vector<float> allLogits(runtime::Context& context, std::span<const int32_t> tokens, int position) {
    std::vector<float> logits;
    context.feed(tokens, position, runtime::Context::Outputs::All,
                 [&](int, std::span<float> rows) { logits.insert(logits.end(), rows.begin(), rows.end()); });
    return logits;
}

std::pair<std::vector<graph::BatchToken>, std::vector<float>> everyTenthOutput(
    const std::vector<float>& all) {
    constexpr int width = TinyModel::vocabulary;
    std::vector<graph::BatchToken> batch;
    std::vector<float> rows;
    for (const int32_t token : goldenTokens(static_cast<int>(all.size()) / width)) {
        const bool output = batch.size() % 10 == 9;
        if (output) std::copy_n(&all[batch.size() * width], width, std::back_inserter(rows));
        batch.push_back({token, 0, static_cast<int>(batch.size()), output});
    }
    return {batch, rows};
}

}  // namespace qs::test
