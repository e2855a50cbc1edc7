// What the tokenizer and the chat template show.

#include <limits>

#include "analysis/health_checks.h"
#include "base/units.h"
#include "text/model_template.h"
#include "text/template_samples.h"

namespace qs::analysis {
namespace {

using text::Sample;
using text::Token;

constexpr size_t longestSample = size_t{1} << 20;
constexpr size_t longestMarker = 64;
constexpr double controlType = 3;

/// The tag that `text` begins with, such as <|im_end|> or [/INST]; empty if it begins with none.
std::string_view leadingMarker(std::string_view text) {
    text = text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()), longestMarker);
    if (!text.starts_with('<') && !text.starts_with('[')) return {};
    const size_t end = text.find(text[0] == '<' ? '>' : ']');
    return text.substr(0, end == std::string_view::npos ? 0 : end + 1);
}

/// What the template puts after the assistant's words and before the user's next.
std::optional<std::string> closingOfReply(const std::string& conversation) {
    const size_t answer = conversation.find(text::sampleAnswer);
    if (answer == std::string::npos) return std::nullopt;
    const std::string rest = conversation.substr(answer + text::sampleAnswer.size());
    return rest.substr(0, rest.find(text::sampleFollowUp));
}

class TextChecks {
public:
    TextChecks(const gguf::Metadata& metadata, Findings& findings, const Progress& progress)
        : metadata_(metadata),
          findings_(findings),
          progress_(progress),
          tokens_(metadata.find("tokenizer.ggml.tokens")) {}

    TextSupport run() {
        loadTokenizer();
        progress_.throwIfCancelled();
        if (tokenizer_ && !tokenizer_->eos()) {
            add(Severity::Warning, "no-eos", message("The file names no end token"),
                message("tokenizer.ggml.eos_token_id is not set, so replies may run on until the context is "
                        "full."),
                message("Convert the model again, or limit the length of replies."));
        }
        checkTemplate();
        return std::move(support_);
    }

private:
    void add(Severity severity, std::string_view id, std::string title, std::string text,
             std::string advice = {}) {
        findings_.push_back({severity, id, std::move(title), std::move(text), std::move(advice)});
    }

    /// Returns whether all are in range. This needs no tokenizer that we can load.
    bool checkSpecialIds() {
        bool sound = true;
        for (const char* role : {"bos", "eos", "eot", "eom"}) {
            const std::string key = fmt::format("tokenizer.ggml.{}_token_id", role);
            const double id = statedNumber(metadata_, key).value_or(-1);
            const bool none = id == -1 || id == std::numeric_limits<uint32_t>::max();
            if (!tokens_ || none || (id >= 0 && id < static_cast<double>(tokens_->size()))) continue;
            add(Severity::Problem, "token-out-of-range",
                message("A start or end token is not in the vocabulary"),
                message("{} is {}, but there are only {} tokens.", key, id, tokens_->size()),
                message("Convert or download the model again."));
            sound = false;
        }
        return sound;
    }

    void loadTokenizer() {
        const bool idsAreSound = checkSpecialIds();
        try {
            try {
                tokenizer_.emplace(metadata_);
            } catch (const text::UnknownPreTokenizer& error) {
                support_.tokenizerError = error.what();
                add(Severity::Warning, "unknown-pre-tokenizer",
                    message("The pre-tokenizer is missing or unknown"), error.what(),
                    message("A pre-tokenizer is the rule that splits text into words. Chat offers a list, "
                            "and the command line takes --pre."));
                // Control tokens, which the other checks are about, do not depend on the choice.
                tokenizer_.emplace(metadata_, "default");
                support_.needsPreTokenizer = true;
            }
        } catch (const Error& error) {
            support_.tokenizerError = error.what();
            const std::string model = metadata_.label("tokenizer.ggml.model");
            if (model == "llama" || model == "gpt2" || model == "gemma4") {
                if (!idsAreSound) return;
                add(Severity::Problem, "bad-tokenizer", message("The tokenizer does not load"), error.what());
            } else if (tokens_) {
                add(Severity::Note, "foreign-tokenizer", message("Quantscope cannot use this tokenizer"),
                    message("It is of the kind '{}', so its end tokens are not checked.", model));
            }
        }
    }

    std::string render(const text::ChatTemplate& chat, Sample sample) const {
        progress_.throwIfCancelled();
        return renderWithinLimit(chat, sample).text;
    }

    static text::MarkedText renderWithinLimit(const text::ChatTemplate& chat, Sample sample) {
        text::MarkedText rendered = text::renderSample(chat, sample);
        if (rendered.text.size() <= longestSample) return rendered;
        throw text::TemplateError("The chat template turns a short conversation into {} of text.",
                                  formatBytes(rendered.text.size()));
    }

    static std::string useAnother() {
        return message("Look for a newer upload of the model, or choose a built-in prompt format in Chat.");
    }

    void checkTemplate() {
        const std::string_view source = text::templateSource(metadata_);
        std::optional<text::ChatTemplate> chat;
        text::MarkedText first;
        try {
            chat = text::modelTemplate(metadata_, source);
            first = renderWithinLimit(*chat, Sample::OneMessage);
        } catch (const text::TemplateError& error) {
            support_.templateError = error.what();
            if (chat) {
                add(Severity::Problem, "failing-template",
                    message("The chat template fails on a plain conversation"), error.what(), useAnother());
            } else if (!source.empty()) {
                add(Severity::Problem, "unreadable-template", message("The chat template cannot be read"),
                    error.what(), useAnother());
            } else if (tokenizer_) {
                add(Severity::Note, "no-template", message("There is no chat template"),
                    message("That is normal for a base model, which only continues text."),
                    message("To chat all the same, choose a built-in prompt format in Chat."));
            }
            return;
        }
        if (first.text.find(text::sampleQuestion) == std::string::npos) {
            add(Severity::Problem, "template-drops-message",
                message("The chat template leaves out the user's message"),
                message("The model would never see what you type."), useAnother());
        }
        encode(first);
        checkBos(first.text);
        checkSystemPrompt(*chat);
        checkLaterTurns(*chat);
    }

    void encode(const text::MarkedText& first) {
        try {
            if (tokenizer_) support_.prompt = tokenizer_->encodePrompt(first);
        } catch (const Error& error) {
            support_.templateError = error.what();
            add(Severity::Problem, "bad-tokenizer", message("The tokenizer cannot read a plain conversation"),
                error.what());
            tokenizer_.reset();
        }
    }

    void checkBos(const std::string& prompt) {
        const std::string bos = text::bosText(metadata_);
        if (bos.empty() || !prompt.starts_with(bos)) return;
        const gguf::Value* adds = metadata_.find("tokenizer.ggml.add_bos_token");
        const std::string advice =
            message("Quantscope keeps exactly one. In other programs, two can make replies worse.");
        if (prompt.starts_with(bos + bos)) {
            add(Severity::Warning, "doubled-bos", message("The chat template writes the start token twice"),
                message("Each prompt begins with {0}{0}.", bos), advice);
        } else if (adds && adds->preview(longestMarker) == "true") {
            add(Severity::Note, "bos-from-both",
                message("Both the template and the tokenizer add the start token"),
                message("The template writes {}, and tokenizer.ggml.add_bos_token is set too. Many models do "
                        "this.",
                        bos),
                advice);
        }
    }

    void checkSystemPrompt(const text::ChatTemplate& chat) {
        const std::string advice =
            message("Leave the system prompt empty, and put instructions in your first message.");
        try {
            if (render(chat, Sample::SystemPrompt).find(text::sampleSystemPrompt) != std::string::npos)
                return;
            add(Severity::Note, "no-system-role", message("The chat template ignores a system prompt"),
                message("The model would never see it."), advice);
        } catch (const text::TemplateError& error) {
            add(Severity::Note, "no-system-role", message("The chat template refuses a system prompt"),
                error.what(), advice);
        }
    }

    void checkLaterTurns(const text::ChatTemplate& chat) {
        std::optional<std::string> between;
        try {
            between = closingOfReply(render(chat, Sample::SeveralTurns));
        } catch (const text::TemplateError& error) {
            return add(Severity::Problem, "failing-template",
                       message("The chat template fails on the second message"), error.what(), useAnother());
        }
        if (!tokenizer_ || !between) return;
        std::optional<Token> end = endTokenIn(*between);
        if (!end) end = endTokenOfLastReply(chat);
        if (end) return checkEndType(*end);
        reportEndlessTurns(leadingMarker(*between));
    }

    /// Text that the vocabulary cannot spell gives no tokens.
    std::vector<Token> tokensOf(std::string_view text) const {
        try {
            return tokenizer_->encode(text, true);
        } catch (const Error&) {
            return {};
        }
    }

    std::optional<Token> endTokenIn(std::string_view text) const {
        for (const Token token : tokensOf(text)) {
            if (tokenizer_->isEnd(token)) return token;
        }
        return std::nullopt;
    }

    /// Some formats close only the last reply with the token that the model stops on.
    std::optional<Token> endTokenOfLastReply(const text::ChatTemplate& chat) const {
        try {
            return endTokenIn(closingOfReply(render(chat, Sample::Answered)).value_or(""));
        } catch (const text::TemplateError&) {
            return std::nullopt;
        }
    }

    void checkEndType(Token end) {
        const gguf::Value* types = metadata_.find("tokenizer.ggml.token_type");
        if (!types || types->number(end) == controlType || !tokenizer_->isControl(end)) return;
        add(Severity::Warning, "end-token-not-control",
            message("The end-of-turn token is marked as ordinary text"),
            message("{} (token {}) should have the type of a control token.", tokenizer_->piece(end), end),
            message("Quantscope treats it as one. Other programs may print it or not stop on it."));
    }

    void reportEndlessTurns(std::string_view marker) {
        const std::string advice =
            message("Replies may run on past their end. Look for a newer upload of the model.");
        if (marker.empty()) {
            return add(Severity::Note, "turn-end-is-text",
                       message("The chat template ends turns with plain text"),
                       message("It writes no end token after a reply, so the model may go on and write the "
                               "next turn itself."));
        }
        const std::vector<Token> tokens = tokensOf(marker);
        if (std::any_of(tokens.begin(), tokens.end(),
                        [&](Token token) { return tokenizer_->piece(token) == marker; })) {
            add(Severity::Warning, "turn-end-not-an-end-token", message("Turns do not end with an end token"),
                message(
                    "The template closes a reply with {}, but the file does not name that as an end token.",
                    marker),
                advice);
        } else {
            add(Severity::Warning, "turn-end-not-a-token", message("The end of a turn is not a single token"),
                message("The template closes a reply with {}, which this vocabulary has to spell in pieces. "
                        "The template may belong to another model.",
                        marker),
                advice);
        }
    }

    const gguf::Metadata& metadata_;
    Findings& findings_;
    const Progress& progress_;
    const gguf::Value* tokens_;
    std::optional<text::Tokenizer> tokenizer_;
    TextSupport support_;
};

}  // namespace

TextSupport checkText(const gguf::File& file, Findings& findings, const Progress& progress) {
    return TextChecks(file.metadata(), findings, progress).run();
}

}  // namespace qs::analysis
