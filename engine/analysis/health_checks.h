#pragma once

// The parts of checkHeader(). Each adds to `findings`.

#include "analysis/health.h"
#include "text/tokenizer.h"

namespace qs::analysis {

using Findings = std::vector<Finding>;

void checkContainer(const gguf::File& file, Findings& findings);
void checkTensors(const gguf::File& file, Findings& findings);

/// What the text checks learned that the verdict needs.
struct TextSupport {
    std::string tokenizerError;  ///< Empty if the tokenizer loads as it is.
    bool needsPreTokenizer = false;
    std::string templateError;        ///< Empty if the template renders a first message.
    std::vector<text::Token> prompt;  ///< That message, if both work.
};

TextSupport checkText(const gguf::File& file, Findings& findings, const Progress& progress);

/// The number under `key`, if it holds one. Unlike Metadata::number(), it never throws.
std::optional<double> statedNumber(const gguf::Metadata& metadata, const std::string& key);
void sortWorstFirst(Findings& findings);

}  // namespace qs::analysis
