#include "compare/report.h"

#include <nlohmann/json.hpp>

#include "base/output_file.h"
#include "base/strings.h"
#include "compare/report_html.h"

namespace qs::compare {
namespace {

/// On one line, with nothing that Markdown would read as markup, a link or the end of a cell.
std::string markdownText(const std::string& given) {
    const std::string text = gguf::Value::scalar(given).elementText(0);
    const auto isPlain = [&](size_t at) {
        return at < text.size() && std::isalnum(static_cast<uint8_t>(text[at]));
    };
    const size_t start = text.find_first_not_of(" \t");
    const size_t afterNumber = text.find_first_not_of(" \t0123456789");
    std::string shown;
    for (size_t at = start; at < text.size(); ++at) {
        const char character = text[at];
        const std::string_view rest = std::string_view(text).substr(at);
        const bool opensList =
            (at == start && (character == '-' || character == '+') && text.size() > 1) ||
            (at == afterNumber && (character == '.' || character == ')') && !isPlain(at + 1));
        const bool joinsLink = rest.starts_with("://") || (character == '.' && shown.ends_with("www"));
        if (opensList || joinsLink ||
            std::string_view("\\`*[]<>|#&~$@").find(character) != std::string_view::npos ||
            (character == '_' && !(isPlain(at - 1) && isPlain(at + 1)))) {
            shown += '\\';
        }
        if (character == '\n') {
            shown += "<br>";
        } else if (character != '\r') {
            shown += character;
        }
    }
    return shown;
}

std::string renderMarkdown(const Report& report) {
    std::string text = fmt::format("# {}\n", markdownText(report.title));
    for (const Section& section : report.sections) {
        text += fmt::format("\n## {}\n", markdownText(section.title));
        for (const std::string& paragraph : section.paragraphs)
            text += fmt::format("\n{}\n", markdownText(paragraph));
        if (!section.table.empty()) text += '\n';
        for (const std::vector<std::string>& row : section.table) {
            for (const std::string& cell : row) text += fmt::format("| {} ", markdownText(cell));
            text += "|\n";
            if (&row != section.table.data()) continue;
            for (size_t column = 0; column < row.size(); ++column) text += "|---";
            text += "|\n";
        }
    }
    return text;
}

std::string renderJson(const Report& report) {
    Json all = {{"title", report.title}};
    for (const Section& section : report.sections) {
        if (!section.data) continue;
        for (const auto& [key, value] : section.data->items()) {
            Json& member = all[key];
            if (member.is_array() && value.is_array()) {
                member.insert(member.end(), value.begin(), value.end());
            } else {
                member = value;
            }
        }
    }
    return dumpJson(all, 2) + '\n';
}

}  // namespace

ReportFormat reportFormatOf(const std::filesystem::path& path) {
    const std::string extension = lowerCase(path.extension().string());
    if (extension == ".html") return ReportFormat::Html;
    if (extension == ".md") return ReportFormat::Markdown;
    if (extension == ".json") return ReportFormat::Json;
    throw Error("{} names no report format. End it in .html, .md or .json.", path.string());
}

std::string renderReport(const Report& report, ReportFormat format) {
    Report ordered = report;
    std::ranges::stable_sort(ordered.sections, {}, &Section::isAppendix);
    if (format == ReportFormat::Json) return renderJson(ordered);
    return format == ReportFormat::Html ? renderHtml(ordered) : renderMarkdown(ordered);
}

void saveReport(const Report& report, const Variants& variants, const std::filesystem::path& path) {
    for (const Variant& variant : variants) variant.file->refuseToOverwrite(path);
    writeFile(path, renderReport(report, reportFormatOf(path)));
}

}  // namespace qs::compare
