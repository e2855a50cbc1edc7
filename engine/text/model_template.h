#pragma once

#include "gguf/metadata.h"
#include "text/chat_template.h"

namespace qs::text {

struct NamedTemplate {
    std::string_view name;  ///< Empty for the one that chat uses.
    std::string_view source;
};

/// The source that chat uses, as a view into `metadata`. Empty if the file has none, or if it is not text.
std::string_view templateSource(const gguf::Metadata& metadata);
/// That one first, then each tokenizer.chat_template.NAME.
std::vector<NamedTemplate> templatesOf(const gguf::Metadata& metadata);

/// How the file spells its BOS and EOS; empty if it has no such token. These need no tokenizer that we can
/// load.
std::string bosText(const gguf::Metadata& metadata);
std::string eosText(const gguf::Metadata& metadata);

/// `source` with the file's BOS and EOS. Throws TemplateError, also if `source` is empty.
ChatTemplate modelTemplate(const gguf::Metadata& metadata, std::string_view source);

}  // namespace qs::text
