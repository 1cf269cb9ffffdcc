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

create or replace temporary view `Fewer` as
select
  `Id`,
  `Donor`,
  `Amount`
from `Gifts`;

create or replace temporary view `Named` as
select
  `Id__c` as `Id`,
  `Name__c` as `Name`
from `Donor__dll`;

create or replace temporary view `Scored` as
select
  `Id__c` as `Id`,
  `Score__c` as `Amount`
from `Donor__dll`;

create or replace temporary view `Everything` as
select
  `Id`,
  `Donor`,
  `Amount`,
  null as `Name`
from `Fewer`
union all
select
  `Id`,
  null as `Donor`,
  null as `Amount`,
  `Name`
from `Named`
union all
select
  `Id`,
  null as `Donor`,
  `Amount`,
  null as `Name`
from `Scored`;

create or replace temporary view `Result__dll` as
select
  `Id` as `Id__c`,
  `Donor` as `Donor__c`,
  `Amount` as `Amount__c`,
  `Name` as `Name__c`
from `Everything`;
