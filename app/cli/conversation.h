#pragma once

#include "cli/engine_flags.h"
#include "runtime/chat.h"

namespace qs::cli {

/// The Jinja source that --template names; empty for none.
std::string templateSource(const std::string& nameOrPath);
std::string templateChoices();

/// What `run` and `chat` share: their flags, the loaded model, and how a reply is shown.
class Conversation {
public:
    /// The shared flags, followed by the command's own.
    std::vector<Argument> with(const std::vector<Argument>& others);

    void load();
    /// Answers the user's next message. A failure leaves the conversation as it was, except that the GPU's
    /// (a runtime::InterruptedReply) keeps whatever had been answered.
    void say(const std::string& text, bool json);
    /// Continues text with no template.
    void complete(const std::string& text, bool json);
    /// Loads the model again after the GPU failed: there, if it was lost for the first time, else on the CPU.
    void recover(const vulkan::DeviceFailure& failure);
    /// Forgets all but the system prompt.
    void clear();

private:
    enum class Output { Reply, Raw, Json };

    void loadChat();
    /// The text that it returns begins with the mark of any thinking that the template opened.
    runtime::Reply show(Output output,
                        const std::function<runtime::Reply(const runtime::ReplyOptions&)>& generate) const;

    EngineFlags engine_;
    std::string system_;
    std::string template_;
    std::string preTokenizer_;
    std::optional<float> temperature_;
    std::optional<int> topK_;
    std::optional<float> topP_;
    std::optional<float> minP_;
    std::optional<float> repeatPenalty_;
    std::optional<float> frequencyPenalty_;
    std::optional<float> presencePenalty_;
    std::optional<int> penaltyWindow_;
    std::optional<uint64_t> seed_;

    std::shared_ptr<const gguf::File> file_;
    runtime::ChatOptions chatOptions_;
    bool rebuilt_ = false;
    runtime::ReplyOptions options_;
    std::optional<runtime::Chat> chat_;
    std::vector<text::ChatMessage> messages_;
};

}  // namespace qs::cli
