-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id_c`,
  `Donor__c` as `Donor_c`,
  `Amount__c` as `Amount_c`,
  `Status__c` as `Status_c`,
  `Day__c` as `Day_c`,
  `Tags__c` as `Tags_c`
from `Gift__dll`;

create or replace temporary view `Donors` as
select
  `Id__c` as `Id_c`,
  `Name__c` as `Name_c`,
  `Parent__c` as `Parent_c`,
  `Score__c` as `Score_c`
from `Donor__dll`;

create or replace temporary view `Two` as
select
  `Id_c`,
  `Donor_c`,
  `Amount_c`,
  `Status_c`,
  `Day_c`,
  `Tags_c`
from `Gifts`
union all
select
  `Id_c`,
  null as `Donor_c`,
  null as `Amount_c`,
  `Name_c` as `Status_c`,
  null as `Day_c`,
  null as `Tags_c`
from `Donors`;

create or replace temporary view `More` as
select
  `Tier__c` as `Tier_c`,
  `Goal__c` as `Goal_c`
from `Targets__dll`;

create or replace temporary view `Three` as
select
  `Id_c`,
  `Donor_c`,
  `Amount_c`,
  `Status_c`,
  `Day_c`,
  `Tags_c`
from `Two`
union all
select
  `Tier_c` as `Id_c`,
  null as `Donor_c`,
  null as `Amount_c`,
  null as `Status_c`,
  null as `Day_c`,
  null as `Tags_c`
from `More`;

create or replace temporary view `Catalog` as
select
  `Id_c` as `Key`,
  `Status_c` as `Text`
from `Three`
union all
select
  `Tier_c` as `Key`,
  null as `Text`
from `More`;

create or replace temporary view `Result__dll` as
select
  `Key` as `Key__c`,
  `Text` as `Text__c`
from `Catalog`;
