#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QLineEdit>

#include "support/family_models.h"
#include "ui/budget_driver.h"

using namespace qs;
using namespace qs::test;
using Adapters = std::vector<runtime::AdapterChoice>;

class AdapterTest : public QObject {
    Q_OBJECT

    const std::filesystem::path adapter_ = familyFile("llama-lora.adapter");

    static void openBase(const BudgetDriver& app) {
        app.chatWith(ui::fromPath(familyFile("llama-lora")));
        app.click("Memory options");
    }

    static void add(const BudgetDriver& app, const std::filesystem::path& path) {
        app.click("Add adapter…");
        auto* dialog = app.window->findChild<QFileDialog*>();
        QVERIFY(dialog);
        auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
        name->setText(ui::fromPath(path));
        app.press(name, Qt::Key_Return);
    }

    static Adapters applied(const BudgetDriver& app) { return app.running()->setup.options.adapters; }

private slots:
    void addsScalesAndRemovesOne() {
        BudgetDriver app;
        openBase(app);
        add(app, adapter_);
        QVERIFY(applied(app) == Adapters{{adapter_}});

        app.press(app.findByAccessibleName<QDoubleSpinBox>("Scale of llama-lora.adapter.gguf"), Qt::Key_Down);
        app.click("Fit for me");
        app.settle();
        QVERIFY((applied(app) == Adapters{{adapter_, 0.9F}}));

        app.click("Remove");
        app.settle();
        QVERIFY(applied(app).empty());
    }

    void aWrongFileIsNamedAndTheModelStays() {
        BudgetDriver app;
        openBase(app);
        const auto before = app.running();
        add(app, familyFile("gemma3"));
        QVERIFY(app.shows("gemma3.gguf is not a LoRA adapter"));
        QCOMPARE(app.running(), before);
        app.click("Remove");
        app.settle();
        QVERIFY(!app.shows("is not a LoRA adapter"));
    }

    void anotherModelStartsWithout() {
        BudgetDriver app;
        openBase(app);
        add(app, adapter_);
        app.chatWith(ui::fromPath(familyFile("gemma3")));
        QVERIFY(applied(app).empty() && !app.shows("llama-lora.adapter.gguf"));
    }
};

QTEST_MAIN(AdapterTest)
#include "adapter_test.moc"
