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

create or replace temporary view `Delete__dll` as
select
  `Id` as `Id__c`,
  `Amount` as `Amount__c`
from `Gifts`;

create or replace temporary view `Insert__dll` as
select
  `Id` as `Id__c`,
  `Amount` as `Amount__c`
from `Gifts`;

create or replace temporary view `Overwrite__dll` as
select
  `Id` as `Id__c`,
  `Amount` as `Amount__c`
from `Gifts`;

create or replace temporary view `Upsert__dll` as
select
  `Id` as `Id__c`,
  `Amount` as `Amount__c`
from `Gifts`;
