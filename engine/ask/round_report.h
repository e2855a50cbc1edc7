#pragma once

// A round of asking, in words and as JSON. An endpoint's key is in neither.

#include "ask/ask_all.h"
#include "compare/report.h"

namespace qs::ask {

/// "parts at token 27" or "same as the reference"; empty if neither is known.
std::string agreementOf(const Answer& answer);
/// "F16 4.0 % → Q4_0 31.0 %", for the models whose odds are known.
std::string oddsOf(const Fork& fork, const std::string& reference, const std::string& variant);
/// Those two for a column's first answer, on several lines, or else why it is not complete.
std::string remarksOn(const Round& round, size_t column);

/// Whether it has several questions or any check, as opposed to one plain prompt.
bool isSuite(const Round& round);

Json toJson(const Round& round);
/// Of a conversation, only the last message is given.
compare::Section sectionOf(const Round& round);

}  // namespace qs::ask
