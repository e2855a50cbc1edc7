#include "base/mapped_file.h"
#include "support/support.h"
#include "template_support.h"

using namespace qs;
using test::renderTemplate;
using text::ChatMessage;
using text::ChatTemplate;

namespace {

struct Case {
    std::string source;
    const char* expected;
};

/// The text with the user's ranges between « and ».
QString showMarks(text::MarkedText marked) {
    for (auto range = marked.userRanges.rbegin(); range != marked.userRanges.rend(); ++range) {
        marked.text.insert(range->end, "»").insert(range->begin, "«");
    }
    return QString::fromStdString(marked.text);
}

std::string repeated(const std::string& part, int times) {
    return QByteArray::fromStdString(part).repeated(times).toStdString();
}

void verifyErrors(std::initializer_list<Case> cases) {
    for (const Case& failing : cases) QS_VERIFY_ERROR(renderTemplate(failing.source), failing.expected);
}

}  // namespace

class TemplateTest : public QObject {
    Q_OBJECT

private slots:
    void rendersAsJinja2Does() {
        const Json data = parseJson(readFile(test::testFile("text/jinja_cases.json")), "cases");
        QVERIFY(!data["cases"].empty());
        for (const Json& pair : data["cases"]) {
            QCOMPARE(QString::fromStdString(renderTemplate(pair[0].get<std::string>(), data["context"]).text),
                     QString::fromStdString(pair[1].get<std::string>()));
        }
    }

    void errorsGiveLineAndCause() {
        verifyErrors({
            {"a\n{% if x %}\nb", "line 2: 'if' is never closed with 'endif'"},
            {"\n\n{{ 1 +\n", "line 3: '{{' is never closed"},
            {"{% for x in y %}\n{% endif %}", "line 2: Did not expect 'endif'"},
            {"{{ 'a }}", "A string is never closed"},
            {"{# a", "A comment is never closed"},
            {"{{ (1 }}", "Expected ')', not '}}'"},
            {"{% break %}", "inside a loop"},
            {"{% macro m() %}\n{{ 1 ~\n x.y }}{% endmacro %}\n{{ m() }}", "line 3: 'x' is undefined"},
            {"\n{{ raise_exception('No {} role') }}", "refuses this conversation at line 2: No {} role"},
            {"{{ 'a' + none }}", "'+' does not work on values of type str and NoneType"},
            {"{{ {}.a.b }}", "dict has no 'a'"},
            {"{{ [].append(1) }}", "'append' would change a list"},
            {"{% set d = {} %}{% set d.a = 1 %}", "not a namespace"},
            {"{{ 1 // 0 }}", "Division by zero"},
            {"{% set a, b = [1] %}", "Cannot unpack 1 values into 2 names"},
            {"{% macro m(a) %}{% endmacro %}{{ m(1, 2) }}", "'m' got too many arguments"},
            {"{{ 'a' | trim(side=1) }}", "argument 'side'"},
            {std::string("\xFF\xFE{\0{\0", 6), "UTF-16"},
        });
    }

    void whatIsMissingFailsByName() {
        verifyErrors({
            {"{% include 'other' %}", "The tag 'include' is not supported"},
            {"{{ 'a' | urlize }}", "The filter 'urlize' is not supported"},
            {"{{ 'a' is filter }}", "The test 'filter' is not supported"},
            {"{{ lipsum() }}", "The function 'lipsum' is not supported"},
            {"{{ 'a'.swapcase() }}", "swapcase"},
            {"{{ '{:,}'.format(1000) }}", "The format ','"},
            {"{{ range(2) }}", "Printing a value of type range"},
            {"{{ 2 ** 64 }}", "beyond 64 bits"},
            {"{% set ns = namespace() %}{% with %}{% macro m() %}{% endmacro %}{% set ns.m = m %}{% endwith "
             "%}"
             "{{ ns.m() }}",
             "after the block that made it"},
        });
    }

    void marksFollowTheUsersBytes() {
        const std::vector<ChatMessage> messages = {{"user", " a<é>\nb "}};
        const std::initializer_list<Case> cases = {
            {"{{ messages[0].role }}:{{ c }}{{ c[1] }}.", "user:« a<é>\nb a»."},
            {"{{ '[' + c | trim ~ ']' }}", "[«a<é>\nb»]"},
            {"{{ ('xy' ~ c)[1:4] }} {{ ('x' ~ c[1]) | reverse }} {{ ('-' ~ c[1]) * 2 }}",
             "y« a» «a»x -«a»-«a»"},
            {"{{ (c ~ 'x y').split() | join('+') }}", "«a<é>»+«b»+x+y"},
            {"{{ '/'.join(c.partition('é')) }}", "« a<»/«é»/«>\nb »"},
            {"{{ c.replace('é', '<s>') }} {{ 'x_y' | replace('_', c[1]) }}", "« a<»<s>«>\nb » x«a»y"},
            {"{{ ('ß' ~ c[1:4]) | upper }} {{ c[1:3] | e }} {{ c[1].center(3, '.') }}",
             "SS«A<É» «a&lt;» .«a»."},
            {"{{ {c[1]: [c]} | tojson(ensure_ascii=true) }}", "{\"«a»\": [\"« a<\\u00e9>\\nb »\"]}"},
            {"{{ [c[4:6], 'x'] }}", "['«>\\n»', 'x']"},
            {"{{ '<{:>2}>'.format(c[1]) }} {{ '<%s>' % c[1] }} {{ (c[1] ~ '%s') | format('x') }}",
             "< «a»> <«a»> «a»x"},
            {"{{ c | indent('#') }}", "« a<é>\n»#«b »"},
            {"{% for x in c[1:3] %}{{ x }},{% endfor %}", "«a»,«<»,"},
            {"{% macro m(x) %}({{ x }}{{ caller() }}){% endmacro %}{% call m(c[1]) %}-{{ c[2] }}{% endcall "
             "%}",
             "(«a»-«<»)"},
            {"{% set s | upper %}x{{ c[1] }}{% endset %}{{ s }}", "X«A»"},
            {"{% set ns = namespace(s='') %}{% for x in c[1:4] %}{% set ns.s = ns.s + x + '.' %}{% endfor "
             "%}{{ ns.s }}",
             "«a».«<».«é»."},
            {"{{ strftime_now(c[1:3] ~ '%%') }}", "«a<»%"},
            {"{{ c[1] == 'a' }} {{ {'a': 'x'}[c[1]] }} {{ dict(zip)[c[1]] }} {{ [c[1], 'a'] | unique | join "
             "}}",
             "True x b «a»"},
        };
        const std::string start =
            "{% set c = messages[0].content %}{% set zip = 'abcdefghijklmnopqrst' | batch(2) %}";
        for (const Case& marked : cases) {
            QCOMPARE(showMarks(ChatTemplate(start + marked.source, {}, {}).render(messages)),
                     marked.expected);
        }
    }

    void contextMarksTheConversationAndTools() {
        const Json context = Json::parse(R"({"extra": "e", "tools": [{"role": "t"}],
            "messages": [{"role": "r", "content": [{"text": "c"}], "arguments": {"role": "a"}}]})");
        const char* source =
            "{% set m = messages[0] %}{{ [extra, tools[0].role, m.role, m.content[0].text, m.arguments.role] "
            "| join(' ') }}";
        QCOMPARE(showMarks(renderTemplate(source, context)), "e «t» r «c» «a»");
        QS_VERIFY_ERROR(renderTemplate("", Json::array()), "JSON object");
    }

    void invalidUtf8PassesThrough() {
        const std::vector<ChatMessage> messages = {{"user", "\x80x\xE2\x82 \xFF"}};
        const ChatTemplate chat("{{ messages[0].content | trim | upper | list | join }}", {}, {});
        QCOMPARE(chat.render(messages).text, std::string("\x80X\xE2\x82 \xFF"));
    }

    void builtinTemplates() {
        const std::vector<ChatMessage> messages = {{"system", "S"}, {"user", "U"}};
        const auto render = [&](const char* name) {
            return showMarks(
                ChatTemplate(text::builtinTemplate(name).value_or(""), "<s>", "</s>").render(messages));
        };
        QCOMPARE(text::builtinTemplateNames(), (std::vector<std::string>{"chatml", "llama3", "plain"}));
        QCOMPARE(
            render("chatml"),
            "<|im_start|>system\n«S»<|im_end|>\n<|im_start|>user\n«U»<|im_end|>\n<|im_start|>assistant\n");
        QCOMPARE(render("llama3"),
                 "<s><|start_header_id|>system<|end_header_id|>\n\n«S»<|eot_id|>"
                 "<|start_header_id|>user<|end_header_id|>\n\n«U»<|eot_id|>"
                 "<|start_header_id|>assistant<|end_header_id|>\n\n");
        QCOMPARE(render("plain"), "«S»\n\nUser: «U»\n\nAssistant:");
        QVERIFY(!text::builtinTemplate("other"));
    }

    void runawayTemplatesAreRefused() {
        const auto often = [](const std::string& body) {
            return "{% set ns = namespace(x=[], s='a') %}{% for i in range(100000) %}" + body +
                   "{% endfor %}";
        };
        verifyErrors({
            {often("{% for j in range(100000) %}{% endfor %}"), "steps"},
            {"{% set s = 'a' * 4000000 %}" + often("{% set t = 'b' + s %}"), "steps"},
            {often("{% set ns.s = ns.s + ns.s %}"), "grows beyond 32"},
            {often("{{ 'a' * 1000 }}"), "grows beyond 32"},
            {"{{ 'a' * 10 ** 18 }}", "grows beyond 32"},
            {"{{ 'a'.center(10 ** 18) }}", "grows beyond 32"},
            {"{{ [1] * 10 ** 18 }}", "items"},
            {"{{ range(10 ** 18) }}", "items"},
            {often("{% set ns.x = ns.x + [('a' * 100) * 10000] %}"), "memory"},
            {often("{% set ns.x = [ns.x] %}"), "levels deep"},
            {often("{% set ns.x = [ns.x.index] %}"), "levels deep"},
            {"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "levels deep"},
            {"{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}", "levels deep"},
            {"{{ 'a' | map(*['map'] * 10000) }}", "levels deep"},
            {"{{ " + repeated("(", 50000) + " }}", "levels deep"},
            {"{{ " + repeated("not ", 50000) + "1 }}", "levels deep"},
            {"{{ " + repeated("-", 50000) + "1 }}", "levels deep"},
            {"{{ 1" + repeated("+1", 50000) + " }}", "levels deep"},
            {"{{ 1" + repeated("<1", 50000) + " }}", "levels deep"},
            {repeated("{% if 1 %}", 50000), "levels deep"},
            {repeated("a", 2 << 20), "larger than"},
        });
    }

    void chainsAndCyclesOfNamespacesAreFreed() {
        const char* source =
            "{% set ns = namespace() %}{% set ns.self = [ns] %}{% for i in range(100000) %}"
            "{% set ns.next = namespace(next=ns.next) %}{% endfor %}{{ ns.self[0] is sameas ns }}";
        QCOMPARE(renderTemplate(source).text, std::string("True"));
    }

    /// Copying the growing string for each message would run far past the step limit.
    void longChatAccumulatesInLinearTime() {
        const std::vector<ChatMessage> messages(2000, {"user", repeated("é word", 600)});
        const ChatTemplate chat(
            "{% set ns = namespace(out='') %}{% for m in messages %}"
            "{% set ns.out = ns.out + m.role + m.content | trim + ';' %}{% endfor %}{{ ns.out }}",
            {}, {});
        const text::MarkedText prompt = chat.render(messages);
        QVERIFY(prompt.text == repeated("user" + messages[0].content + ";", 2000));
        QCOMPARE(prompt.userRanges.size(), messages.size());
    }
};

QTEST_GUILESS_MAIN(TemplateTest)
#include "template_test.moc"
