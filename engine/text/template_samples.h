#pragma once

#include "text/chat_template.h"

namespace qs::text {

/// Conversations to try a template on. All but Answered ask for the next reply.
enum class Sample : uint8_t { OneMessage, SystemPrompt, SeveralTurns, Tools, Answered };

/// What they say, for finding it again in the output.
constexpr std::string_view sampleSystemPrompt = "Answer in one sentence.";
constexpr std::string_view sampleQuestion = "Why is the sky blue?";
constexpr std::string_view sampleAnswer = "Air scatters blue light more than red.";
constexpr std::string_view sampleFollowUp = "And why is a sunset red?";

/// Throws TemplateError.
MarkedText renderSample(const ChatTemplate& chat, Sample sample);

}  // namespace qs::text
