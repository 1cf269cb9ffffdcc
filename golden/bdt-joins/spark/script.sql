-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Donors` as
select
  `Id__c` as `Id_c`,
  `Name__c` as `Name_c`,
  `Parent__c` as `Parent_c`,
  `Score__c` as `Score_c`
from `Donor__dll`;

create or replace temporary view `With_Parent` as
select
  l.`Id_c`,
  l.`Name_c`,
  l.`Parent_c`,
  l.`Score_c`,
  r.`Name_c` as `Up_Name_c`
from `Donors` l
left join `Donors` r
  on l.`Parent_c` = r.`Id_c`;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id_c`,
  `Donor__c` as `Donor_c`,
  `Amount__c` as `Amount_c`,
  `Status__c` as `Status_c`,
  `Day__c` as `Day_c`,
  `Tags__c` as `Tags_c`
from `Gift__dll`;

create or replace temporary view `Totals` as
select
  count(*) as `Rows`,
  sum(`Amount_c`) as `Total`
from `Gifts`;

create or replace temporary view `With_Totals` as
select
  l.`Id_c`,
  l.`Name_c`,
  l.`Parent_c`,
  l.`Score_c`,
  l.`Up_Name_c`,
  r.`Rows` as `All_Rows`,
  r.`Total` as `All_Total`
from `With_Parent` l
cross join `Totals` r;

create or replace temporary view `Renamed` as
select *
from (select *, row_number() over (partition by `Id_c` order by true) as `_match` from `Donors`)
where `_match` = 1;

create or replace temporary view `Renamed_2` as
select
  l.`Id_c`,
  l.`Donor_c`,
  l.`Amount_c`,
  l.`Status_c`,
  l.`Day_c`,
  l.`Tags_c`,
  r.`Id_c` as `New_Id_c`,
  r.`Name_c` as `New_Name_c`
from `Gifts` l
left join `Renamed` r
  on l.`Donor_c` = r.`Id_c`;

create or replace temporary view `Renamed_3` as
select
  *,
  case when `New_Id_c` is null then `Status_c` else `New_Name_c` end as `Status_c_2`
from `Renamed_2`;

create or replace temporary view `Renamed_4` as
select
  `Id_c`,
  `Donor_c`,
  `Amount_c`,
  `Day_c`,
  `Tags_c`,
  `New_Id_c`,
  `New_Name_c`,
  `Status_c_2`
from `Renamed_3`;

create or replace temporary view `Renamed_5` as
select
  `Id_c`,
  `Donor_c`,
  `Amount_c`,
  `Day_c`,
  `Tags_c`,
  `Status_c_2`
from `Renamed_4`;

create or replace temporary view `Result__dll` as
select
  `Id_c` as `Id__c`,
  `Up_Name_c` as `Up_Name__c`,
  `All_Rows` as `All_Rows__c`,
  `All_Total` as `All_Total__c`
from `With_Totals`;

create or replace temporary view `Renamed__dll` as
select
  `Id_c` as `Id__c`,
  `Status_c_2` as `Status__c`
from `Renamed_5`;
