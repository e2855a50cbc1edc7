#include "cli/compare_flags.h"

#include "base/output_file.h"
#include "cli/terminal.h"
#include "gguf/source.h"

namespace qs::cli {

void printSection(const compare::Section& section) {
    if (section.table.size() > 1) {
        // Names and sentences go left, and figures right.
        std::string alignment;
        for (const std::string& cell : section.table.back())
            alignment += !alignment.empty() && cell.find_first_of("-0123456789") == 0 ? 'r' : 'l';
        printTable(section.table, alignment);
        fmt::print("\n");
    }
    for (const std::string& paragraph : section.paragraphs) fmt::print("{}\n", printable(paragraph));
}

std::vector<Argument> CompareFlags::with(int& chunkTokens, const std::vector<Argument>& others) {
    std::vector<Argument> arguments = engine.with({
        {"--text", &textPath, "A UTF-8 file to score on (default: the bundled text)"},
        {"--pre", &preTokenizer, "A pre-tokenizer to use in place of the reference's"},
        {"--report", &reports, "Also write a report: .html, .md or .json. May be repeated"},
    });
    // Kept scores and reports know a variant by its file alone.
    std::erase_if(arguments, [&](const Argument& argument) {
        return argument.target == Argument::Target(&engine.adapters) ||
               argument.target == Argument::Target(&engine.scaledAdapters);
    });
    for (Argument& argument : arguments) {
        if (argument.target == Argument::Target(&engine.path))
            argument = {"REFERENCE", &engine.path, "The most precise file. FILE@q8_0 sets its cache type",
                        true};
        if (argument.target == Argument::Target(&engine.context.length)) {
            argument.target = &chunkTokens;
            argument.help =
                fmt::format("Tokens in a chunk, whose second half is scored (default: {})", chunkTokens);
        }
    }
    arguments.insert(arguments.end(), others.begin(), others.end());
    return arguments;
}

compare::Variant CompareFlags::open(const std::string& argument) const {
    const size_t mark = argument.rfind('@');
    std::error_code unknown;
    if (mark != std::string::npos && !std::filesystem::exists(argument, unknown) &&
        std::filesystem::is_regular_file(gguf::pathOnDisk(argument.substr(0, mark)), unknown)) {
        return {gguf::File::open(argument.substr(0, mark)), parseCache(argument.substr(mark + 1), "FILE@")};
    }
    return {gguf::File::open(argument), engine.checked().cache};
}

compare::SampleText CompareFlags::text() const {
    return textPath.empty() ? compare::bundledText() : compare::readSampleText(textPath);
}

void CompareFlags::checkOutput(const compare::Variants& inputs, const std::string& output) const {
    for (const compare::Variant& input : inputs) input.file->refuseToOverwrite(output);
    if (!textPath.empty()) refuseToOverwrite(textPath, output);
    const OutputFile neverCommitted(output);
}

void CompareFlags::checkReports(const compare::Variants& inputs) const {
    for (const std::string& path : reports) {
        compare::reportFormatOf(path);
        checkOutput(inputs, path);
    }
}

void CompareFlags::writeReports(const compare::Variants& variants, const std::vector<compare::Facts>& facts,
                                const std::vector<compare::Section>& sections) const {
    if (reports.empty()) return;
    std::fflush(stdout);
    compare::Report report = compare::startReport(variants, facts, TerminalProgress().progress());
    report.sections.insert(report.sections.end(), sections.begin(), sections.end());
    for (const std::string& path : reports) compare::saveReport(report, variants, path);
}

}  // namespace qs::cli
