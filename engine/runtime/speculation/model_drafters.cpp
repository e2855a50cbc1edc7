#include "runtime/speculation/model_drafters.h"

#include <algorithm>
#include <cmath>

#include "runtime/context.h"
#include "runtime/odds.h"

namespace qs::runtime {
namespace {

using text::Token;

class ModelDrafter : public Drafter {
public:
    ModelDrafter(const DraftSource& source, const ContextOptions& served, int vocabulary,
                 const Progress& progress)
        : context_(source.model, source.optionsBeside(served), source.range, cpu::defaultKernelSet(),
                   progress),
          vocabulary_(std::min(vocabulary, source.model->vocabulary())) {}

protected:
    /// A damaged draft model must not end a reply that does not depend on it.
    std::optional<Guess> likeliestOf(std::span<const float> row) const {
        const auto logits = row.first(vocabulary_);
        if (!std::ranges::all_of(logits, [](float logit) { return std::isfinite(logit); }))
            return std::nullopt;
        const Alternative best = oddsOf(logits, 0, 1).alternatives.front();
        return Guess{best.token, best.probability};
    }

    Context context_;
    int vocabulary_;
};

/// A small model that reads the same text.
class SmallModel : public ModelDrafter {
public:
    using ModelDrafter::ModelDrafter;

    void beginReply(Text prompt, const std::stop_token& stop) override {
        read(prompt, Context::Outputs::None, stop);
        context_.markTurn(static_cast<int>(held_.size()));
    }

    std::optional<Guess> guess(Text text, size_t known) override {
        // Recurrent state must be able to come back from wrong guesses.
        if (text.size() == known + 1 && context_.hasRecurrentState())
            context_.markTurn(static_cast<int>(known));
        return likeliestOf(read(text, Context::Outputs::Last, {}));
    }

private:
    /// The last token always runs, for its logits.
    std::span<float> read(Text text, Context::Outputs outputs, const std::stop_token& stop) {
        const auto shared = std::ranges::mismatch(held_, text.first(text.size() - 1)).in1 - held_.begin();
        const int from = context_.rewind(static_cast<int>(shared));
        held_.resize(from);
        fresh_.assign(text.begin() + from, text.end());
        std::ranges::replace_if(fresh_, [&](Token token) { return token >= vocabulary_; }, 0);
        const auto record = [&](int done, std::span<float>) {
            held_.insert(held_.end(), text.begin() + std::ssize(held_), text.begin() + from + done);
        };
        return context_.feed(fresh_, from, outputs, record, stop);
    }

    std::vector<Token> held_;
    std::vector<Token> fresh_;
};

/// The file's own layer, which takes a hidden state and the token that came of it, and gives the next of
/// both.
class PredictionLayer : public ModelDrafter {
public:
    using ModelDrafter::ModelDrafter;

    void beginReply(Text /*prompt*/, const std::stop_token& /*stop*/) override {
        tokens_.clear();
        hidden_.clear();
        settled_ = 0;
    }

    void follow(Token token, std::span<const float> hidden) override {
        if (std::ssize(tokens_) == context_.limits().batch) settle();
        tokens_.push_back({token});
        hidden_.insert(hidden_.end(), hidden.begin(), hidden.end());
    }

    std::optional<Guess> guess(Text text, size_t known) override {
        if (text.size() == known) {
            tokens_.back().output = true;
            settle();
        } else {
            const graph::BatchToken token = {text.back(), 0,
                                             settled_ + static_cast<int>(text.size() - known) - 1, true};
            hidden_.assign(row_.end() - context_.hiddenWidth(), row_.end());
            row_ = context_.run({{&token, 1}, hidden_});
            hidden_.clear();
        }
        return likeliestOf(row_);
    }

private:
    /// Runs the reply's tokens that have been waiting.
    void settle() {
        if (settled_ + context_.limits().batch + cpu::smallBatch > context_.limits().context) settled_ = 0;
        for (graph::BatchToken& token : tokens_) token.position = settled_++;
        row_ = context_.run({tokens_, hidden_});
        tokens_.clear();
        hidden_.clear();
    }

    std::vector<graph::BatchToken> tokens_;
    std::vector<float> hidden_;
    int settled_ = 0;
    std::span<const float> row_;
};

}  // namespace

std::unique_ptr<Drafter> loadDrafter(const DraftSource& source, const ContextOptions& served, int vocabulary,
                                     const Progress& progress) {
    if (source.range.predicts) return std::make_unique<PredictionLayer>(source, served, vocabulary, progress);
    return std::make_unique<SmallModel>(source, served, vocabulary, progress);
}

}  // namespace qs::runtime
