#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>

#include "chat/transcript/reply_facts.h"
#include "support/family_models.h"
#include "ui/budget_driver.h"

using namespace qs;
using namespace qs::test;
using runtime::Drafting;

class DraftsTest : public QObject {
    Q_OBJECT

    static QComboBox* box(const BudgetDriver& app) { return app.findByAccessibleName<QComboBox>("Drafts"); }

    static void open(const BudgetDriver& app, const char* family) {
        app.chatWith(ui::fromPath(familyFile(family)));
        app.click("Memory options");
    }

    static void chooseModel(const BudgetDriver& app, const std::filesystem::path& path) {
        QTest::keyClick(box(app), Qt::Key_End);
        auto* dialog = app.window->findChild<QFileDialog*>();
        QVERIFY(dialog);
        auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
        name->setText(ui::fromPath(path));
        app.press(name, Qt::Key_Return);
    }

    static Drafting applied(const BudgetDriver& app) { return app.running()->setup.options.drafting; }

private slots:
    void offersThePredictionLayerOnlyWhereThereIsOne() {
        BudgetDriver app;
        open(app, "qwen35");
        QVERIFY(applied(app) == Drafting());
        app.press(box(app), Qt::Key_Down);
        QVERIFY(applied(app).predictionLayer && app.shows("Drafting takes"));
        app.chatWith(ui::fromPath(familyFile("gemma3")));
        QVERIFY(applied(app) == Drafting());
        QCOMPARE(box(app)->findText("Prediction layer"), -1);
        app.press(box(app), Qt::Key_Up);
        app.click("Fit for me");
        app.settle();
        QVERIFY(!applied(app).any());
    }

    void aReplyKeepsItsAcceptanceRate() {
        BudgetDriver app;
        app.chatWith(app.writeModel("model.gguf", parrot("abcdefghijk")));
        app.converse("abcdefghijk");
        const chats::Conversation chat = chats::Store().load(chats::Store().list().at(0).id);
        const chats::Message& message = chat.messages().rbegin()->second;
        const chats::ReplyRecord& reply = message.reply;
        QVERIFY(reply.acceptedTokens > 0 && reply.acceptedTokens <= reply.draftedTokens);
        QVERIFY(ui::ReplyFacts(message).line.contains(
            QString("%1% of drafts accepted").arg(100 * reply.acceptedTokens / reply.draftedTokens)));
    }

    void takesADraftModel() {
        BudgetDriver app;
        open(app, "gemma3");
        chooseModel(app, familyFile("gemma3"));
        QVERIFY(applied(app).model == familyFile("gemma3"));
        QCOMPARE(box(app)->currentText(), "gemma3.gguf");
    }

    void aWrongFileIsNamedAndTheModelStays() {
        BudgetDriver app;
        open(app, "gemma3");
        const auto before = app.running();
        chooseModel(app, familyFile("llama-lora.adapter"));
        QVERIFY(app.shows("llama-lora.adapter.gguf cannot be used"));
        QCOMPARE(app.running(), before);
    }
};

QTEST_MAIN(DraftsTest)
#include "drafts_test.moc"
