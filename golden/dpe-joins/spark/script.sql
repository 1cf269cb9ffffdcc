-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id`,
  `Donor__c` as `Donor`,
  `Amount__c` as `Amount`,
  `Status__c` as `Status`,
  `Day__c` as `Day`
from `Gift__dll`;

create or replace temporary view `Donors` as
select
  `Id__c` as `Donor_Id`,
  `Name__c` as `Name`,
  `Parent__c` as `Parent`,
  `Score__c` as `Score`
from `Donor__dll`;

create or replace temporary view `Inner_Join` as
select
  l.`Id`,
  l.`Amount` as `Total`,
  r.`Name`,
  r.`Score`
from `Gifts` l
inner join `Donors` r
  on l.`Donor` = r.`Donor_Id`;

create or replace temporary view `LeftOuter_Join` as
select
  l.`Id`,
  l.`Amount` as `Total`,
  r.`Name`,
  r.`Score`
from `Gifts` l
left join `Donors` r
  on l.`Donor` = r.`Donor_Id`;

create or replace temporary view `Lookup_Join` as
select *
from (select *, row_number() over (partition by `Donor_Id` order by true) as `_match` from `Donors`)
where `_match` = 1;

create or replace temporary view `Lookup_Join_2` as
select
  l.`Id`,
  l.`Amount` as `Total`,
  r.`Name`,
  r.`Score`
from `Gifts` l
left join `Lookup_Join` r
  on l.`Donor` = r.`Donor_Id`;

create or replace temporary view `Many` as
select
  `Donor` as `_key0`,
  sum(`Amount`) as `Amount`,
  nullif(sort_array(collect_list(`Status`)), array()) as `Status`
from `Gifts`
group by `Donor`;

create or replace temporary view `Many_2` as
select
  l.`Donor_Id`,
  r.`Amount`,
  r.`Status`
from `Donors` l
left join `Many` r
  on l.`Donor_Id` = r.`_key0`;

create or replace temporary view `One_Each` as
select
  *,
  explode(`Status`) as `Each_Status`
from `Many_2`;

create or replace temporary view `Outer_Join` as
select
  l.`Id`,
  l.`Amount` as `Total`,
  r.`Name`,
  r.`Score`
from `Gifts` l
full join `Donors` r
  on l.`Donor` = r.`Donor_Id`;

create or replace temporary view `RightOuter_Join` as
select
  l.`Id`,
  l.`Amount` as `Total`,
  r.`Name`,
  r.`Score`
from `Gifts` l
right join `Donors` r
  on l.`Donor` = r.`Donor_Id`;

create or replace temporary view `Inner__dll` as
select
  `Id` as `Id__c`,
  `Total` as `Total__c`,
  `Name` as `Name__c`,
  `Score` as `Score__c`
from `Inner_Join`;

create or replace temporary view `LeftOuter__dll` as
select
  `Id` as `Id__c`,
  `Total` as `Total__c`,
  `Name` as `Name__c`,
  `Score` as `Score__c`
from `LeftOuter_Join`;

create or replace temporary view `Lookup__dll` as
select
  `Id` as `Id__c`,
  `Total` as `Total__c`,
  `Name` as `Name__c`,
  `Score` as `Score__c`
from `Lookup_Join_2`;

create or replace temporary view `Many__dll` as
select
  `Donor_Id` as `Donor_Id__c`,
  `Amount` as `Amount__c`,
  `Each_Status` as `Each_Status__c`
from `One_Each`;

create or replace temporary view `Outer__dll` as
select
  `Id` as `Id__c`,
  `Total` as `Total__c`,
  `Name` as `Name__c`,
  `Score` as `Score__c`
from `Outer_Join`;

create or replace temporary view `RightOuter__dll` as
select
  `Id` as `Id__c`,
  `Total` as `Total__c`,
  `Name` as `Name__c`,
  `Score` as `Score__c`
from `RightOuter_Join`;
