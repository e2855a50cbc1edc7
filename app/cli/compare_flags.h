#pragma once

// What the commands that compare variants share.

#include "cli/engine_flags.h"
#include "compare/report.h"

namespace qs::cli {

/// Prints the table, then the paragraphs.
void printSection(const compare::Section& section);

struct CompareFlags {
    EngineFlags engine;
    std::string textPath;
    std::string preTokenizer;
    std::vector<std::string> reports;

    /// REFERENCE, the engine's flags and these, followed by the command's own. -c gives the chunk's length,
    /// as it does in llama-perplexity.
    std::vector<Argument> with(int& chunkTokens, const std::vector<Argument>& others);

    /// "FILE", or "FILE@q4_0" for a cache type other than that of --kv.
    compare::Variant open(const std::string& argument) const;
    compare::SampleText text() const;

    /// Throws now, and not after the work, if `output` is one of the inputs or cannot be written.
    void checkOutput(const compare::Variants& inputs, const std::string& output) const;
    void checkReports(const compare::Variants& inputs) const;
    void writeReports(const compare::Variants& variants, const std::vector<compare::Facts>& facts,
                      const std::vector<compare::Section>& sections) const;
};

}  // namespace qs::cli
