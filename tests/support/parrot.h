#pragma once

#include "convert/convert.h"
#include "support/support.h"
#include "support/tiny_checkpoint.h"

namespace qs::test {

enum class Ending { Stops, Never };

/// Makes a model answer anything with `reply`, whose tokens must all differ, and then `last`. Its layers add
/// nothing, so each token alone decides the next.
inline void teach(TinyCheckpoint& model, const std::vector<int>& reply, int last) {
    constexpr int width = TinyCheckpoint::width;
    const int vocabulary = model.config["vocab_size"].toInt();
    model.config["tie_word_embeddings"] = false;
    model.config["max_position_embeddings"] = 1 << 17;
    for (const char* name : {"model.embed_tokens.weight", "lm_head.weight"})
        model.addTensor(name, {static_cast<uint64_t>(vocabulary), width});
    for (auto& [name, tensor] : model.tensors) {
        std::fill(tensor.values.begin(), tensor.values.end(), name.ends_with("norm.weight") ? 1.0F : 0.0F);
    }
    std::vector<float>& embeddings = model.tensors["model.embed_tokens.weight"].values;
    std::vector<float>& head = model.tensors["lm_head.weight"].values;

    for (int each = 0; each < vocabulary; ++each) embeddings[each * width] = 1;
    for (size_t step = 0; step < reply.size(); ++step) {
        const int row = reply[step] * width;
        head[row + step] = 4;
        embeddings[row] = 0;
        embeddings[row + step + 1] = 1;
    }
    head[last * width + reply.size()] = 4;
}

/// A model that answers anything with `reply`, whose characters must all differ.
inline TinyCheckpoint parrot(const std::string& reply, Ending ending = Ending::Stops) {
    TinyCheckpoint model;
    const QJsonObject vocabulary = model.tokenizer["model"].toObject()["vocab"].toObject();
    std::vector<int> tokens;
    for (const char letter : reply) tokens.push_back(vocabulary[QString(QLatin1Char(letter))].toInt());
    teach(model, tokens, ending == Ending::Stops ? model.generation["eos_token_id"].toInt() : tokens.front());
    return model;
}

inline std::filesystem::path writeCheckpoint(const TinyCheckpoint& model, const std::filesystem::path& path,
                                             quant::Type type = quant::Type::Q8_0) {
    const Scratch source;
    convert::convertFolder(writeFiles(source / "model", model.files()), path, type);
    return path;
}

}  // namespace qs::test
