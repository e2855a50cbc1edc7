#pragma once

#include "convert/convert.h"
#include "support/support.h"
#include "support/tiny_checkpoint.h"

namespace qs::test {

enum class Ending { Stops, Never };

/// A model that answers anything with `reply`, whose characters must all differ. Its layers add nothing, so
/// each token alone decides the next.
inline TinyCheckpoint parrot(const std::string& reply, Ending ending = Ending::Stops) {
    constexpr int width = TinyCheckpoint::width;
    TinyCheckpoint model;
    model.config["tie_word_embeddings"] = false;
    model.config["max_position_embeddings"] = 1 << 17;
    model.addTensor("lm_head.weight", {TinyCheckpoint::vocabulary, width});
    for (auto& [name, tensor] : model.tensors) {
        std::fill(tensor.values.begin(), tensor.values.end(), name.ends_with("norm.weight") ? 1.0F : 0.0F);
    }
    std::vector<float>& embeddings = model.tensors["model.embed_tokens.weight"].values;
    std::vector<float>& head = model.tensors["lm_head.weight"].values;
    const QJsonObject vocabulary = model.tokenizer["model"].toObject()["vocab"].toObject();
    const auto token = [&](char letter) { return vocabulary[QString(QLatin1Char(letter))].toInt(); };

    for (int each = 0; each < TinyCheckpoint::vocabulary; ++each) embeddings[each * width] = 1;
    for (size_t step = 0; step < reply.size(); ++step) {
        const int row = token(reply[step]) * width;
        head[row + step] = 4;
        embeddings[row] = 0;
        embeddings[row + step + 1] = 1;
    }
    const int last =
        ending == Ending::Stops ? model.generation["eos_token_id"].toInt() : token(reply.front());
    head[last * width + reply.size()] = 4;
    return model;
}

inline std::filesystem::path writeCheckpoint(const TinyCheckpoint& model, const std::filesystem::path& path,
                                             quant::Type type = quant::Type::Q8_0) {
    const Scratch source;
    convert::convertFolder(writeFiles(source / "model", model.files()), path, type);
    return path;
}

}  // namespace qs::test
