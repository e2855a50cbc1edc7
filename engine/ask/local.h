#pragma once

#include "ask/answer.h"
#include "runtime/chat.h"

namespace qs::ask {

/// A model that is loaded on this machine for as long as this lives.
class Local : public Respondent {
public:
    Local(std::shared_ptr<const gguf::File> file, const runtime::ContextOptions& context, Settings settings,
          const Progress& progress);

    /// Takes its weights out of this process's RAM, to make way for the next variant's.
    ~Local() override;

    void reply(const Messages& messages, bool withOdds, Trace& trace, const std::function<void()>& onText,
               const Progress& progress) override;

private:
    std::shared_ptr<const gguf::File> file_;
    Settings settings_;
    runtime::Chat chat_;
};

/// What a model had read when it chose the token at a parting that has `sharedTokens`.
std::vector<text::Token> tokensBefore(const Parting& parting, const gguf::File& file,
                                      const Messages& messages, const Settings& settings);

}  // namespace qs::ask
