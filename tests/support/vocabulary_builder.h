#pragma once

#include "gguf/metadata.h"
#include "text/tokenizer.h"
#include "text/tokens/spelling.h"

namespace qs::test {

/// The metadata of a small tokenizer. It starts with a token for each byte that is not `missing`.
class VocabularyBuilder {
public:
    using Model = text::tokens::Model;
    enum Type : int32_t { Normal = 1, Unknown, Control, UserDefined, Unused, Byte };

    explicit VocabularyBuilder(Model model, std::string_view missing = {}) : model_(model) {
        if (model == Model::SentencePiece) {
            add("<unk>", Unknown);
            add("<s>", Control);
            add("</s>", Control);
        } else {
            set<std::string>("pre", "gpt-2");
        }
        for (int byte = 0; byte < 256; ++byte) {
            const std::string text(1, static_cast<char>(byte));
            if (missing.find(text) != std::string_view::npos) continue;
            if (model == Model::BytePair) {
                add(text);
            } else {
                add(fmt::format("<0x{:02X}>", byte), Byte);
            }
        }
    }

    /// A normal token is given as the bytes that it stands for, any other as its spelling.
    text::Token add(const std::string& text, Type type = Normal, float score = 0) {
        tokens_.push_back(type == Normal ? spelled(text) : text);
        types_.push_back(type);
        scores_.push_back(score);
        return static_cast<text::Token>(tokens_.size() - 1);
    }

    /// Adds a merge and its result.
    text::Token merge(const std::string& left, const std::string& right) {
        merges_.push_back(spelled(left) + " " + spelled(right));
        return add(left + right);
    }

    /// Sets tokenizer.ggml.KEY.
    template <class T>
    void set(const std::string& key, const T& value) {
        keys_.set("tokenizer.ggml." + key, gguf::Value::scalar(value));
    }

    gguf::Metadata metadata() const {
        using gguf::Value;
        gguf::Metadata all = keys_;
        const bool bytePair = model_ == Model::BytePair;
        all.set("tokenizer.ggml.model", Value::scalar<std::string>(bytePair ? "gpt2" : "llama"));
        all.set("tokenizer.ggml.tokens", Value::array(tokens_));
        all.set("tokenizer.ggml.token_type", Value::array(types_));
        if (bytePair) {
            all.set("tokenizer.ggml.merges", Value::array(merges_));
        } else {
            all.set("tokenizer.ggml.scores", Value::array(scores_));
        }
        return all;
    }

private:
    std::string spelled(const std::string& bytes) const {
        std::string spelling;
        text::tokens::appendSpelling(model_, bytes, spelling);
        return spelling;
    }

    Model model_;
    gguf::Metadata keys_;
    std::vector<std::string> tokens_;
    std::vector<int32_t> types_;
    std::vector<float> scores_;
    std::vector<std::string> merges_;
};

}  // namespace qs::test
