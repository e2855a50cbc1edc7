#include "gguf/writer.h"
#include "support/support.h"
#include "support/vocabulary_builder.h"

using namespace qs;
using Builder = test::VocabularyBuilder;

class TokenizeTest : public QObject {
    Q_OBJECT

private slots:
    void init() {
        builder_ = Builder(Builder::Model::BytePair);
        builder_.merge("h", "i");
        builder_.set("bos_token_id", builder_.add("<b>", Builder::Control));
    }

    void printsIds() {
        QCOMPARE(run({"--json"}, "hi<b>\r\n").out, "[256,60,98,62,13,10]\n");
        QCOMPARE(run({"--json", "--special", "--bos"}, "hi<b>").out, "[257,256,257]\n");
        QCOMPARE(run({"--json", "--special", "--bos"}, "<b>hi").out, "[257,256]\n");
        QCOMPARE(run({"--json"}, "").out, "[]\n");
    }

    void showsPiecesSafely() {
        QCOMPARE(run({"--bos"}, "hi\n\x1B\xFF").out, R"(257  "<b>"  (control)
256  "hi"
 10  "\n"
 27  "\x1b"
255  "\xff"
)");
    }

    void mentionsAByteOrderMark() {
        const test::CliResult result = run({"--json"}, "\xEF\xBB\xBFhi");
        QCOMPARE(result.out, "[239,187,191,256]\n");
        QVERIFY(result.err.find("byte order mark") != std::string::npos);
    }

    void offersPreTokenizers() {
        builder_.set<std::string>("pre", "novel");
        const test::CliResult result = run({}, "hi");
        QCOMPARE(result.status, 1);
        for (const char* part : {"'novel'", "--pre", "llama-bpe"}) {
            QVERIFY2(result.err.find(part) != std::string::npos, result.err.c_str());
        }
        QCOMPARE(run({"--json", "--pre", "qwen2"}, "hi").out, "[256]\n");
    }

    void refusesABosThatIsNotThere() {
        builder_.set("bos_token_id", -1);
        const test::CliResult result = run({"--bos"}, "hi");
        QCOMPARE(result.status, 1);
        QVERIFY(result.err.find("no BOS token") != std::string::npos);
    }

private:
    test::CliResult run(std::vector<std::string> arguments, std::string_view input) const {
        const std::filesystem::path path = scratch_ / "vocabulary.gguf";
        gguf::Writer(builder_.metadata()).write(path);
        arguments.insert(arguments.begin(), {"tokenize", path.string()});
        return test::runCli(arguments, input);
    }

    test::Scratch scratch_;
    Builder builder_ = Builder(Builder::Model::BytePair);
};

QTEST_GUILESS_MAIN(TokenizeTest)
#include "tokenize_test.moc"
