import { Page, Tabs } from "../../components";
import { navigate, PageProps } from "../../router";
import { Access } from "./access";
import { Maintenance } from "./maintenance";
import { Queries } from "./queries";
import { Streams } from "./streams";

const TABS = [
  { id: "queries", label: "Queries", View: Queries },
  { id: "maintenance", label: "Maintenance", View: Maintenance },
  { id: "streams", label: "Streams", View: Streams },
  { id: "access", label: "Access", View: Access },
] as const;

export function OperationsPage({ params }: PageProps) {
  const { id, View } = TABS.find((tab) => tab.id === params.tab) ?? TABS[0];
  return (
    <Page title="Operations">
      <Tabs
        label="Operations"
        tabs={TABS}
        selected={id}
        onSelect={(tab) => navigate("operations", { tab })}
      >
        <View params={params} />
      </Tabs>
    </Page>
  );
}
