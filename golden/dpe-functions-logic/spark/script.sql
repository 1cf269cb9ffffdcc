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
  `A` = `B` as `Equal`,
  `S` != `T` as `Unequal`,
  `S` < `T` as `Less`,
  `D` <= `E` as `At_Most`,
  `W` > `D` as `More`,
  `A` >= 0 as `At_Least`,
  `F` = true and `A` > 0 as `Both`,
  not `F` or `A` > 0 as `Either`,
  `A` <= 0 or `B` <= 0 as `Negation`,
  `A` is null as `Missing`,
  substr(`S`, 5) is null or substr(`S`, 5) = '' as `Blank`,
  case when substr(`S`, 5) is null or substr(`S`, 5) = '' then 'none' else substr(`S`, 5) end as `Or_Else`,
  cast(coalesce(`A`, 0) as decimal(25, 3)) as `Or_Zero`,
  case when `A` > 0 then 'plus' when `A` < 0 then 'minus' else 'zero or null' end as `Sign`,
  case `T` when 'b' then 1 when 'x' then 2 else 0 end as `Picked`,
  case `B` when 2 then 'two' when 3 then 'three' end as `Picked_Or_Null`,
  case when `A` > 0 then `D` end as `Date_Or_Nothing`
from `Edges`;

create or replace temporary view `Result__dll` as
select
  `Id` as `Id__c`,
  `Equal` as `Equal__c`,
  `Unequal` as `Unequal__c`,
  `Less` as `Less__c`,
  `At_Most` as `At_Most__c`,
  `More` as `More__c`,
  `At_Least` as `At_Least__c`,
  `Both` as `Both__c`,
  `Either` as `Either__c`,
  `Negation` as `Negation__c`,
  `Missing` as `Missing__c`,
  `Blank` as `Blank__c`,
  `Or_Else` as `Or_Else__c`,
  `Or_Zero` as `Or_Zero__c`,
  `Sign` as `Sign__c`,
  `Picked` as `Picked__c`,
  `Picked_Or_Null` as `Picked_Or_Null__c`,
  `Date_Or_Nothing` as `Date_Or_Nothing__c`
from `Formulas`;
