#include <fstream>

#include "chat/attachments.h"
#include "ui/quantize_driver.h"

using namespace qs;
using namespace qs::test;

namespace {

QStringList segmentsOf(const QuantizeDriver& app) {
    QStringList segments = app.files().filter("-package/");
    segments.removeIf([](const QString& name) { return name.endsWith("manifest.json"); });
    return segments;
}

std::filesystem::path pack(const QuantizeDriver& app) {
    app.useTool("Pack");
    app.fill("Largest segment", "1 MiB");
    app.run();
    return app.folder / "tiny-F16-package/manifest.json";
}

}  // namespace

class QuantizeToolsTest : public QObject {
    Q_OBJECT

private slots:
    void editsGoIntoANewFile() {
        const QuantizeDriver app;
        const std::string before = readFile(app.useModel());
        app.useTool("Edit");
        QVERIFY(app.refuses("Nothing is changed"));
        app.fill("Value", "<i>Mine");
        app.press("Template");
        app.press("From a file…");
        app.giveFile(app.scratch.write("chat.jinja", "\xEF\xBB\xBF{{ messages[0].content }}\r\n!"));
        app.press("End token");
        app.fill("Value", "99999");
        QVERIFY(app.refuses("99"));
        app.fill("Value", "<|im_start|>");
        app.fill("Key", "llama.context_length");
        app.fill("Value", "many");
        QVERIFY(app.refuses("many"));
        app.press("Revert");
        app.fill("Key", "general.author");
        app.fill("Value", "Me");
        QCOMPARE(app.column("Changes", 0).size(), 4);
        app.run();

        const auto file = app.written("tiny-F16-edited.gguf");
        const gguf::Metadata& keys = file->metadata();
        QCOMPARE(keys.label("general.name"), "<i>Mine");
        QCOMPARE(keys.label("general.author"), "Me");
        QCOMPARE(keys.find("tokenizer.chat_template")->string(), "{{ messages[0].content }}\n!");
        QCOMPARE(keys.find("tokenizer.ggml.eos_token_id")->preview(10), "3");
        QVERIFY(readFile(app.folder / "tiny-F16.gguf") == before);
    }

    void aKeyIsRemovedUnlessTheModelNeedsIt() {
        const QuantizeDriver app;
        app.useModel();
        app.useTool("Edit");
        app.press("Remove key");
        app.fill("Key", "llama.block_count");
        app.press("Remove key");
        QVERIFY(app.refuses("block_count"));
        app.press("Revert");
        app.run();
        QVERIFY(!app.written("tiny-F16-edited.gguf")->metadata().find("general.name"));
    }

    void shardsAreSplitAndMergedAgain() {
        const QuantizeDriver app;
        const auto source = app.useModel();
        app.useTool("Merge");
        QVERIFY(app.shows("Choose any of them") && !app.startButton()->isEnabled());
        app.useTool("Split");
        QVERIFY(app.column("Shards", 0).size() > 1);
        app.press("Tensors");
        app.fill("Tensors in a shard", "8");
        QCOMPARE(app.column("Shards", 1), QStringList({"8", "8", "5"}));
        app.run();

        app.drop(app.folder / "tiny-F16-00002-of-00003.gguf");
        app.useTool("Merge");
        app.fill("Name", "whole");
        app.run();
        QVERIFY(readFile(app.folder / "whole.gguf") == readFile(source));

        std::filesystem::remove(app.folder / "tiny-F16-00003-of-00003.gguf");
        app.drop(app.folder / "tiny-F16-00001-of-00003.gguf");
        QVERIFY(app.refuses("00003-of-00003"));
    }

    void aPackageIsPlannedOpenedAndJoined() {
        const QuantizeDriver app;
        const auto source = app.useModel();
        app.useTool("Pack");
        app.fill("Largest segment", "10");
        QVERIFY(app.refuses("at least"));
        const auto manifest = pack(app);
        QCOMPARE(segmentsOf(app).size(), 3);
        QCOMPARE(app.column("Segments", 1), QStringList({"1 of 3", "2 of 3", "3 of 3"}));
        QVERIFY(ui::isModelFile(ui::fromPath(manifest)));
        QVERIFY(!ui::isModelFile(ui::fromPath(app.scratch.write("web/manifest.json", R"({"name": "app"})"))));

        app.click("Explore");
        app.drop(manifest);
        QCOMPARE(app.shownFile(), "tiny-F16.gguf");
        QTRY_COMPARE(app.column("Tensors", 0).size(), 21);

        app.press("Quantize");
        app.drop(manifest.parent_path());
        app.useTool("Join");
        app.fill("Name", "back");
        app.run();
        QVERIFY(readFile(app.folder / "back.gguf") == readFile(source));
        app.useTool("Quantize");
        app.run();
        QCOMPARE(app.typeIn("tiny-Q4_K_M.gguf", "blk.0.attn_q.weight"), "Q4_K");
    }

    void aCorruptSegmentIsNamedAndNothingIsJoined() {
        const QuantizeDriver app;
        app.useModel();
        const auto manifest = pack(app);
        const std::filesystem::path segment = app.folder / segmentsOf(app).value(1).toStdString();
        std::fstream(segment) << "damage";
        app.drop(manifest);
        app.useTool("Join");
        app.fill("Name", "back");
        QVERIFY(app.refuses(ui::fromPath(segment.filename())));
    }

    void companionsAndFoldersArePackedToo() {
        const QuantizeDriver app;
        app.useModel();
        app.useTool("Pack");
        app.press("Add companions…");
        app.giveFile(app.scratch.write("LICENSE", "Terms"));
        app.rest();
        app.drop(pack(app));
        app.useTool("Join");
        app.run();
        QCOMPARE(readFile(app.folder / "tiny-F16/LICENSE"), "Terms");

        std::filesystem::create_directory(app.folder / "set");
        for (const char* name : {"set/a.gguf", "set/b.gguf"}) TinyModel().write(app.folder / name);
        app.drop(app.folder / "set");
        app.click("Explore");
        app.press("Quantize");
        QCOMPARE(app.label("sourceName"), "set");
        app.run();
        QCOMPARE(app.written("set-package/manifest.json#b.gguf")->fileName(), "b.gguf");
    }
};

QTEST_MAIN(QuantizeToolsTest)
#include "quantize_tools_test.moc"
