// Uses the report as a person would, and leaves what it saw in an `output` element.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const withText = (selector, text) => all(selector).find((element) => element.textContent.includes(text));
  const names = () => all("#definitions tbody a").map((link) => link.textContent);
  const enter = (control, value) => Object.assign(control, { value }).dispatchEvent(new Event("input"));
  const visit = (hash) => {
    location.hash = hash;
    dispatchEvent(new Event("hashchange"));
  };
  const seen = { firstByVerdict: names()[0] };
  withText("th button", "Definition").click();
  withText("th button", "Definition").click();
  seen.firstByNameDescending = names()[0];
  const [hostile, donors] = ["x$", "Donor_Summary"].map((name) => withText("#definitions a", name).hash);
  enter(all("input")[0], "w0422");
  seen.filtered = names();
  enter(all("input")[0], "");
  enter(all("select")[0], "ready");
  seen.ready = names().length;

  visit(donors);
  const click = (name) => withText(".node", name).dispatchEvent(new Event("click"));
  click("Net_Gifts");
  seen.formulas = ["IF(ISNULL({RefundedAmount})", 'coalesce("RefundedAmount__c", 0)'].map((text, side) => all("#details > div")[side].textContent.includes(text));
  click("Update_Accounts");
  seen.lit = all(".canvas").map((canvas) => canvas.querySelectorAll(".node.lit").length);
  seen.findings = all("#notes li").length;
  const [canvas] = all(".canvas");
  const moves = (event) => {
    const before = canvas.firstChild.getAttribute("transform");
    canvas.dispatchEvent(event);
    return canvas.firstChild.getAttribute("transform") !== before;
  };
  seen.zooms = moves(new WheelEvent("wheel", { deltaY: 100 }));
  seen.pans = moves(new PointerEvent("pointermove", { buttons: 1, movementX: 30 }));

  visit(`${hostile}/Paid_Gifts`);
  Object.assign(seen, { heading: all("h1")[0].textContent, images: all("img").length, title: document.title });
  document.body.append(Object.assign(document.createElement("output"), { textContent: JSON.stringify(seen) }));
}
