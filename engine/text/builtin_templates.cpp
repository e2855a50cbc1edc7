#include "text/chat_template.h"

namespace qs::text {
namespace {

struct Builtin {
    std::string_view name;
    std::string_view turnEnd;
    std::string_view source;
};

constexpr Builtin builtins[] = {
    {"chatml", "<|im_end|>", R"(
{%- for message in messages %}
    {{- '<|im_start|>' ~ message.role ~ '\n' ~ message.content ~ '<|im_end|>\n' }}
{%- endfor %}
{{- '<|im_start|>assistant\n' if add_generation_prompt }})"},

    {"llama3", "<|eot_id|>", R"(
{%- macro header(role) %}{{ '<|start_header_id|>' ~ role ~ '<|end_header_id|>\n\n' }}{% endmacro %}
{{- bos_token }}
{%- for message in messages %}
    {{- header(message.role) ~ message.content | trim ~ '<|eot_id|>' }}
{%- endfor %}
{{- header('assistant') if add_generation_prompt }})"},

    {"plain", "\nUser:", R"(
{%- for message in messages %}
    {{- message.role | capitalize ~ ': ' if message.role != 'system' }}
    {{- message.content | trim ~ '\n\n' }}
{%- endfor %}
{{- 'Assistant:' if add_generation_prompt }})"},
};

}  // namespace

std::optional<std::string_view> builtinTemplate(std::string_view name) {
    for (const Builtin& builtin : builtins) {
        if (builtin.name == name) return builtin.source;
    }
    return std::nullopt;
}

std::optional<std::string_view> builtinTurnEnd(std::string_view source) {
    for (const Builtin& builtin : builtins) {
        if (builtin.source == source) return builtin.turnEnd;
    }
    return std::nullopt;
}

std::vector<std::string> builtinTemplateNames() {
    std::vector<std::string> names;
    for (const Builtin& builtin : builtins) names.emplace_back(builtin.name);
    return names;
}

}  // namespace qs::text
