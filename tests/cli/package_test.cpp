#include <nlohmann/json.hpp>

#include "base/json.h"
#include "support/packages.h"
#include "support/tiny_model.h"

using namespace qs;
using test::listing;
using test::runCli;
namespace fs = std::filesystem;

namespace {

using Arguments = std::vector<std::string>;

Json jsonOf(Arguments arguments) {
    arguments.emplace_back("--json");
    const test::CliResult result = runCli(arguments);
    return result.status == 0 ? parseJson(result.out, arguments[0]) : Json{{"failed", result.err}};
}

bool fails(const Arguments& arguments, int status, std::string_view cause) {
    const test::CliResult result = runCli(arguments);
    const bool asExpected = result.status == status && result.err.contains(cause);
    if (!asExpected) qWarning("status %d: %s", result.status, result.err.c_str());
    return asExpected;
}

}  // namespace

// As text, since QCOMPARE cannot print a Json.
#define COMPARE_JSON(actual, expected) QCOMPARE(dumpJson(actual), dumpJson(expected))

/// The edit, split, merge, pack and join commands, and the others on a manifest.
class PackageTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    const std::string model_ = test::TinyModel().write(scratch_ / "model.gguf");

private slots:
    void editsByEveryFlag() {
        const test::Scratch folder;
        const std::string output = folder / "edited.gguf";
        const std::string jinja = folder.write("chat.jinja", "\xEF\xBB\xBF{{ messages[-1].content }}\r\n>");
        const Json result =
            jsonOf({"edit", model_, output, "--name", "New", "--template", jinja, "--set", "my.count:i16=-5",
                    "--set", "my.text=a=b:c, d", "--set", "my.list=[a,b]", "--set-file", "my.file=" + jinja,
                    "--remove", "tokenizer.ggml.bos_token_id"});
        QCOMPARE(dumpJson(result.at("changes").at(1)),
                 R"({"key":"my.count","type":"i16","before":null,"after":-5})");
        COMPARE_JSON(result["bytes"], fs::file_size(output));
        const Json metadata = jsonOf({"inspect", output})["metadata"];
        COMPARE_JSON(metadata["general.name"], "New");
        COMPARE_JSON(metadata["tokenizer.chat_template"], "{{ messages[-1].content }}\n>");
        COMPARE_JSON(metadata["my.file"], metadata["tokenizer.chat_template"]);
        COMPARE_JSON(metadata["my.text"], "a=b:c, d");
        COMPARE_JSON(metadata["my.list"], "[a,b]");
        QVERIFY(!metadata.contains("tokenizer.ggml.bos_token_id"));
        QVERIFY(fails({"edit", model_, jinja, "--template", jinja}, 1, "one of the input files"));
    }

    void aBreakingEditNeedsForce() {
        const test::Scratch folder;
        const std::string output = folder / "edited.gguf";
        QVERIFY(fails({"edit", model_, output, "--set", "llama.block_count=3"}, 1, "--force"));
        QVERIFY(!jsonOf({"edit", model_, output, "--set", "llama.block_count=3", "--dry-run"})
                     .at("breaks")
                     .empty());
        QCOMPARE(listing(folder.path()), "");
        const auto forced = runCli({"edit", model_, output, "--set", "llama.block_count=3", "--force"});
        QVERIFY(forced.out.contains("Wrote") && forced.err.contains("This breaks the file"));
    }

    void wrongUseIsStatusTwo() {
        const std::string output = scratch_ / "output";
        QVERIFY(fails({"edit", model_, output}, 2, "Say what to change"));
        QVERIFY(fails({"edit", model_, output, "--set", "key"}, 2, "'='"));
        QVERIFY(fails({"edit", model_, output, "--set", "key:int=1"}, 2, "'int' is not a type"));
        QVERIFY(fails({"split", model_, output, "--max-size", "big"}, 2, "--max-size takes a size"));
        QVERIFY(fails({"pack", model_, output, "--segment-size", "1.5"}, 2, "--segment-size takes a size"));
    }

    void splitsAndMerges() {
        const test::Scratch folder;
        const Json planned =
            jsonOf({"split", model_, folder / "part", "--split-max-size", "500K", "--dry-run"});
        COMPARE_JSON(planned.at("written"), false);
        QCOMPARE(listing(folder.path()), "");
        const Json shards = jsonOf({"split", model_, folder / "part", "--max-size", "500K"}).at("shards");
        COMPARE_JSON(shards, planned["shards"]);
        QVERIFY(fails({"split", model_, folder / "part", "--max-size", "500K"}, 1, "exists already"));
        QCOMPARE(runCli({"split", model_, folder / "part", "--max-size", "500K", "--force"}).status, 0);
        COMPARE_JSON(jsonOf({"merge", shards.at(2)["path"], folder / "merged.gguf"}).at("shards"),
                     shards.size());
        QVERIFY(readFile(folder / "merged.gguf") == readFile(model_));
    }

    void packsAndJoins() {
        const test::Scratch folder;
        const std::string manifest = folder / "out/manifest.json";
        Arguments pack = {
            "pack",           model_,   folder / "out",
            "--segment-size", "512KiB", "--model-id",
            "me/mine",        "--with", scratch_.write("eyes.gguf", test::projectorBytes("Eyes")),
            "--dry-run"};
        QVERIFY(runCli(pack).out.contains("model.gguf.part2of3  2 of 3   524288  524288"));
        QCOMPARE(listing(folder.path()), "");
        pack.pop_back();
        COMPARE_JSON(jsonOf(pack).at("path"), manifest);

        const Json written = parseJson(readFile(manifest), manifest);
        Json segment = written["segments"][1];
        COMPARE_JSON(written["model_id"], "me/mine");
        QCOMPARE(segment.erase("sha256") + segment.erase("sample"), 2);
        QCOMPARE(
            dumpJson(segment),
            R"({"file":"model.gguf.part2of3","source":"model.gguf","index":1,"count":3,"offset":524288,"length":524288})");

        COMPARE_JSON(jsonOf({"join", manifest, folder / "joined.gguf"}).at("notes").size(), 1);
        QVERIFY(readFile(folder / "joined.gguf") == readFile(model_));
        QCOMPARE(runCli({"join", manifest, folder / "all"}).status, 0);
        QCOMPARE(listing(folder / "all"), "eyes.gguf model.gguf");
    }

    void aManifestGivesWhatItsFileGives() {
        const test::Scratch folder;
        const std::string manifest = test::packSmall(model_, folder.path());
        const std::pair<Arguments, const char*> commands[] = {
            {{"inspect"}, "tensors"},
            {{"stats"}, "tensors"},
            {{"health"}, "findings"},
            {{"verify"}, "sha256"},
            {{"budget", "-ngl", "0", "--no-speed"}, "fits"},
            {{"run", "-ngl", "0", "-t", "1", "-p", "Hello", "-n", "8", "--temp", "0", "--mlock"}, "text"}};
        for (const auto& [arguments, field] : commands) {
            const auto resultFor = [&](const std::string& path) {
                Arguments all = arguments;
                all.push_back(path);
                return dumpJson(jsonOf(all).at(field));
            };
            QCOMPARE(resultFor(manifest), resultFor(model_));
        }
        const std::string text =
            folder.write("text", QByteArray("Some words to predict. ").repeated(20).toStdString());
        const Json compared =
            jsonOf({"compare", model_, manifest + "#model.gguf@f16", "--text", text, "-ngl", "0", "-t", "1"});
        COMPARE_JSON(compared.at("variants").back().at("same_top"), 1.0);
    }

    void aFaultySegmentIsNamed() {
        const test::Scratch folder;
        QCOMPARE(runCli({"pack", model_, folder.path(), "--segment-size", "512KiB"}).status, 0);
        const std::string manifest = folder / "manifest.json";
        test::flipByte(folder / "model.gguf.part2of3", 5000);
        QVERIFY(fails({"verify", manifest, "--pin"}, 1, "model.gguf.part2of3"));
        QVERIFY(fails({"join", manifest, folder / "joined.gguf"}, 1, "model.gguf.part2of3"));
        fs::remove(folder / "model.gguf.part3of3");
        QVERIFY(
            fails({"run", manifest, "-ngl", "0", "-p", "Hello"}, 1, "Missing segments: model.gguf.part3of3"));
        QVERIFY(runCli({"inspect", manifest}).out.contains("Missing segments: model.gguf.part3of3"));
        QCOMPARE(listing(folder.path()), "manifest.json model.gguf.part1of3 model.gguf.part2of3");
    }
};

QTEST_GUILESS_MAIN(PackageTest)
#include "package_test.moc"
