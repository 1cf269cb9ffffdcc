-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Edges` as
select
  `Id__c` as `Id`,
  `A__c` as `A`,
  `B__c` as `B`,
  `N__c` as `N`,
  `S__c` as `S`,
  `T__c` as `T`,
  `D__c` as `D`,
  `E__c` as `E`,
  `W__c` as `W`,
  `X__c` as `X`,
  `F__c` as `F`
from `Edge__dll`;

create or replace temporary view `Formulas` as
select
  *,
  cast(`A` + `B` - 1 as decimal(25, 3)) as `Sum`,
  cast(`A` * `B` as decimal(24, 2)) as `Product`,
  cast(`A` / `B` as decimal(26, 4)) as `Quotient`,
  cast((`A` + `B`) * (`A` - (`B` - 1)) / 2 as decimal(25, 3)) as `Grouped`,
  cast(`A` % `B` as decimal(25, 3)) as `Rest`,
  cast(-`A` as decimal(25, 3)) as `Negated`,
  cast(`A` as decimal(22, 0)) as `Whole`,
  cast(abs(`A`) as decimal(25, 3)) as `Magnitude`,
  cast(case when `A` < 0 then floor(`A`) else ceil(`A`) end as decimal(22, 0)) as `Up`,
  cast(case when `A` < 0 then ceil(`A`) else floor(`A`) end as decimal(22, 0)) as `Down`,
  cast(round(`A`, 2) as decimal(25, 3)) as `Rounded`,
  cast(round(`A`, -1) as decimal(22, 0)) as `Rounded_Tens`,
  cast(case when `A` * 100 < 0 then ceil(`A` * 100) else floor(`A` * 100) end * 0.01 as decimal(25, 3)) as `Cut`,
  cast(case when `A` < 0 then ceil(`A` * power(10, case when `B` < 0 then ceil(`B`) else floor(`B`) end)) else floor(`A` * power(10, case when `B` < 0 then ceil(`B`) else floor(`B`) end)) end / power(10, case when `B` < 0 then ceil(`B`) else floor(`B`) end) as decimal(25, 3)) as `Cut_By_Field`,
  cast(exp(`B`) as decimal(28, 6)) as `Grown`,
  cast(log(10, `A`) as decimal(28, 6)) as `Logarithm`,
  cast(power(`A`, 2) as decimal(28, 6)) as `Squared`,
  cast(sqrt(`A`) as decimal(28, 6)) as `Root`,
  cast(least(`A`, `B`) as decimal(25, 3)) as `Least`,
  cast(greatest(`A`, `B`) as decimal(25, 3)) as `Most`,
  cast(double(`S`) as decimal(24, 2)) as `Parsed`
from `Edges`;

create or replace temporary view `Result__dll` as
select
  `Id` as `Id__c`,
  `Sum` as `Sum__c`,
  `Product` as `Product__c`,
  `Quotient` as `Quotient__c`,
  `Grouped` as `Grouped__c`,
  `Rest` as `Rest__c`,
  `Negated` as `Negated__c`,
  `Whole` as `Whole__c`,
  `Magnitude` as `Magnitude__c`,
  `Up` as `Up__c`,
  `Down` as `Down__c`,
  `Rounded` as `Rounded__c`,
  `Rounded_Tens` as `Rounded_Tens__c`,
  `Cut` as `Cut__c`,
  `Cut_By_Field` as `Cut_By_Field__c`,
  `Grown` as `Grown__c`,
  `Logarithm` as `Logarithm__c`,
  `Squared` as `Squared__c`,
  `Root` as `Root__c`,
  `Least` as `Least__c`,
  `Most` as `Most__c`,
  `Parsed` as `Parsed__c`
from `Formulas`;
