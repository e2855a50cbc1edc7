#include "chat/markdown/languages.h"

#include <map>

namespace qs::ui {
namespace {

/// Lists are separated by spaces. Block comments come in pairs of marks.
struct Description {
    const char* names;
    const char* lineComments;
    const char* blockComments;
    const char* longQuotes;
    const char* quotes;
    const char* keywords;
    bool ignoresCase = false;
};

constexpr Description descriptions[] = {
    {"python py python3 pycon", "#", "", R"(""" ''')", R"(" ')",
     "False None True and as assert async await break case class continue def del elif else except finally "
     "for "
     "from global if import in is lambda match nonlocal not or pass raise return self try while with yield"},
    {"c h cpp c++ cc cxx hpp cuda objc glsl", "//", "/* */", "", R"(" ')",
     "#define #else #endif #if #ifdef #ifndef #include #pragma auto bool break case catch char class const "
     "constexpr continue default delete do double else enum explicit extern false float for friend goto if "
     "inline "
     "int long namespace new noexcept nullptr operator override private protected public return short signed "
     "sizeof static struct switch template this throw true try typedef typename union unsigned using virtual "
     "void "
     "volatile while"},
    {"java csharp cs c# kotlin kt scala dart groovy", "//", "/* */", R"(""")", R"(" ')",
     "abstract async await bool boolean break byte case catch char class const continue def default do "
     "double else "
     "enum extends false final finally float for foreach fun if implements import in instanceof int "
     "interface "
     "internal long namespace new null object override package private protected public readonly record "
     "return "
     "static string super switch this throw throws true try using val var void when while"},
    {"javascript js jsx mjs node typescript ts tsx", "//", "/* */", "`", R"(" ')",
     "as async await break case catch class const continue default delete do else enum export extends false "
     "finally "
     "for from function if implements import in instanceof interface let new null of private public readonly "
     "return "
     "static super switch this throw true try type typeof undefined var void while yield"},
    {"rust rs", "//", "/* */", "\"", "",
     "Self as async await break const continue crate dyn else enum extern false fn for if impl in let loop "
     "match mod "
     "move mut pub ref return self static struct super trait true type unsafe use where while"},
    {"go golang", "//", "/* */", "`", R"(" ')",
     "break case chan const continue default defer else fallthrough false for func go goto if import "
     "interface map "
     "nil package range return select struct switch true type var"},
    {"swift", "//", "/* */", R"(""")", "\"",
     "as async await break case catch class continue default defer do else enum extension false for func "
     "guard if "
     "import in init let nil private protocol public return self static struct switch throw throws true try "
     "var while"},
    {"php", "// #", "/* */", "", R"(" ')",
     "array as break case catch class const continue default echo else elseif extends false fn for foreach "
     "function "
     "if implements namespace new null private protected public return static switch throw true try use "
     "while"},
    {"ruby rb", "#", "", "", R"(" ')",
     "and begin break case class def do else elsif end ensure false for if in module next nil not or require "
     "rescue "
     "return self then true unless until when while yield"},
    {"lua", "--", "--[[ ]]", "", R"(" ')",
     "and break do else elseif end false for function goto if in local nil not or repeat return then true "
     "until while"},
    {"r", "#", "", "", R"(" ')",
     "FALSE NA NULL TRUE break else for function if in library next repeat return while"},
    {"bash sh shell zsh console makefile make", "#", "", "", R"(" ')",
     "case cd do done echo elif else esac exit export fi for function if in local read return set source "
     "sudo then "
     "until while"},
    {"powershell ps1 pwsh", "#", "<# #>", "", R"(" ')",
     "break catch continue do else elseif finally for foreach function if in param return switch throw try "
     "while",
     true},
    {"dockerfile docker", "#", "", "", R"(" ')",
     "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN USER VOLUME WORKDIR"},
    {"sql mysql postgres postgresql sqlite", "--", "/* */", "'", "\"",
     "all alter and as asc begin between by case commit create default delete desc distinct drop else end "
     "exists "
     "foreign from group having in index inner insert into is join key left like limit not null offset on or "
     "order "
     "outer over primary references right select set table then union unique update values view when where "
     "with",
     true},
    {"json jsonc jsonl json5", "//", "/* */", "", "\"", "false null true"},
    {"yaml yml toml ini conf", "#", "", R"(""")", R"(" ')", "false null true"},
    {"html xml svg vue", "", "<!-- -->", "", "\"",
     "a body button div footer form h1 h2 h3 head header html img input label li link meta nav ol p script "
     "section "
     "span style table td th title tr ul"},
    {"css scss less", "", "/* */", "", R"(" ')", "auto block flex grid important inherit media none solid"},
};

QStringList words(const char* list) {
    return QString::fromLatin1(list).split(u' ', Qt::SkipEmptyParts);
}

Language make(const Description& description) {
    Language language{{}, words(description.keywords), description.ignoresCase};
    language.keywords.sort();
    const QStringList blocks = words(description.blockComments);
    for (qsizetype index = 0; index < blocks.size(); index += 2)
        language.regions.push_back({blocks[index], blocks[index + 1], true, true});
    for (const QString& mark : words(description.lineComments))
        language.regions.push_back({mark, {}, true, false});
    for (const QString& mark : words(description.longQuotes))
        language.regions.push_back({mark, mark, false, true});
    for (const QString& mark : words(description.quotes))
        language.regions.push_back({mark, mark, false, false});
    return language;
}

}  // namespace

const Language* findLanguage(const QString& name) {
    static const auto languages = [] {
        std::map<QString, Language> all;
        for (const Description& description : descriptions) {
            const Language language = make(description);
            for (const QString& each : words(description.names)) all[each] = language;
        }
        return all;
    }();
    const auto found = languages.find(name.toLower());
    return found == languages.end() ? nullptr : &found->second;
}

}  // namespace qs::ui
